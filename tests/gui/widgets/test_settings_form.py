from irisstudio.core.methods.base import Setting
from irisstudio.gui.widgets.settings_form import SettingsForm


def test_a_users_text_tiny_and_negative_settings_can_be_edited(qtbot):
    form = SettingsForm([Setting("mode", "fast", ""), Setting("rate", 2e-5, ""), Setting("bias", -1, "", (), -5, 0)])
    qtbot.addWidget(form)
    form.fields["mode"].setText("slow")
    form.fields["rate"].setValue(3e-5)
    form.fields["bias"].setValue(4)
    assert form.values() == {"mode": "slow", "rate": 3e-5, "bias": 0}


def test_a_value_with_more_decimals_than_its_field_stays_exact_until_it_is_changed(qtbot):
    form = SettingsForm([Setting("angle", 40.0, ""), Setting("radius", 20.0, "")], {"angle": 40.25, "radius": 20.25})
    qtbot.addWidget(form)
    form.fields["angle"].interpretText()  # as when the focus passes through
    form.fields["radius"].setValue(21.5)
    assert form.values() == {"angle": 40.25, "radius": 21.5}
