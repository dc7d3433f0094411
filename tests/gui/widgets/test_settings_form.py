from irisstudio.core.methods.base import Setting
from irisstudio.gui.widgets.settings_form import SettingsForm


def test_a_users_text_tiny_and_negative_settings_can_be_edited(qtbot):
    form = SettingsForm([Setting("mode", "fast", ""), Setting("rate", 2e-5, ""), Setting("bias", -1, "", (), -5, 0)])
    qtbot.addWidget(form)
    form.fields["mode"].setText("slow")
    form.fields["rate"].setValue(3e-5)
    form.fields["bias"].setValue(4)
    assert form.values() == {"mode": "slow", "rate": 3e-5, "bias": 0}
