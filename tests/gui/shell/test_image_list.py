from irisstudio.core.annotate.attributes import TICKED, Attribute
from irisstudio.project.records import Details, Edit, SettingChange


def test_the_list_filters_by_drafts_and_by_the_projects_attributes(ui):
    model, images = ui.session.model, ui.window.view.images
    first, second, third = ui.session.navigation.order[:3]
    attributes = Attribute("glasses"), Attribute("colour", ("blue", "brown"))
    ui.session.current.commit(ui.session.current.segmentation, "Edit")
    model.commit(Edit("Attributes", (SettingChange("attributes", model.settings.attributes, attributes),)))
    model.set_details(second, Details(attributes={"glasses": TICKED}), "Tick")
    model.set_details(third, Details(attributes={"colour": "blue"}), "Choose")
    assert images.progress.text() == "0 of 12 done, 1 draft"
    images.search.setText("BLUE")
    assert ui.session.navigation.order == [third]
    images.search.clear()
    for title, listed in {"Drafts": first, "Glasses": second, "Colour: blue": third}.items():
        images.status.setCurrentText(title)
        assert ui.session.navigation.order == [listed]
    for _ in range(3):
        ui.session.history.undo()
    assert (images.status.currentText(), len(ui.session.navigation.order)) == ("Any status", 12)
