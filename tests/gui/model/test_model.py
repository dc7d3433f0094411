import sqlite3
import threading
from contextlib import closing
from dataclasses import replace

import numpy as np

from irisstudio.core import reshape
from irisstudio.formats.png import encode_png
from irisstudio.gui.model import documents
from irisstudio.gui.model.document import Document
from irisstudio.gui.model.look import Look
from irisstudio.project import database
from irisstudio.project.records import Details, DetailsChange, Edit, Entry, EntryChange
from irisstudio.project.store import Project
from irisstudio.workflows.projects.making import new_project


def grown(found, pixels):
    return replace(found, pupil=reshape.grown(found.pupil, pixels))


def test_an_edit_is_a_draft_and_leaves_the_confirmed_version_standing(ui):
    model, document = ui.session.model, ui.session.current
    document.confirm()
    good = document.segmentation
    document.commit(grown(good, 5), "Slip")
    assert model.statuses[document.name] == "draft"
    assert model.layers.entry(document.name, model.layer, confirmed=True).segmentation == good
    document.confirm()
    ui.settle()
    stored = ui.project.entry(document.name, model.layer, confirmed=True)
    assert (stored.status, stored.segmentation.pupil) == ("edited", grown(good, 5).pupil)


def test_blind_mode_withholds_at_once_even_from_a_locked_project(ui, project, monkeypatch):
    model, document = ui.session.model, ui.session.current
    theirs = (
        EntryChange(document.name, "ben", None, Entry("edited", document.segmentation)),
        DetailsChange(document.name, "ben", Details(), Details("His note")),
    )
    model.commit(Edit("Merge", theirs))
    ui.settle()
    threads = []
    connection = database.Database.connection
    monkeypatch.setattr(
        database.Database, "connection", lambda self: threads.append(threading.current_thread()) or connection(self)
    )
    with closing(sqlite3.connect(project.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        model.set_blind(True)
        assert threading.main_thread() not in threads
        assert (document.proposal, document.eye, model.segmenter, model.mates(document.name)) == (None, None, None, [])
        assert (model.layers.entry(document.name, "ben"), model.layers.details(document.name, "ben")) == (
            None,
            Details(),
        )
        assert (model.layers.statuses("ben"), model.dataset().layers) == ({}, ("manual",))
    ui.settle()
    assert (project.settings.blind, model.layers.kinds()) == (True, {})


def test_the_project_remembers_the_look(ui, open_window):
    assert ui.session.model.look == Look(auto_contrast=True)
    ui.session.model.set_look(channel="red", opacity=0.5)
    path = ui.session.model.path
    ui.window.close()
    assert open_window(Project(path)).session.model.look == Look(channel="red", opacity=0.5)


def test_two_documents_of_one_image_each_get_their_own_eye(ui):
    first = ui.session.current
    second = Document(first.model, first.workers, first.image, None)
    second.load()
    ui.settle()
    previews = grown(first.segmentation, 2), grown(first.segmentation, 4)
    first.preview(previews[0])
    second.preview(previews[1])
    ui.settle()
    assert (first.eye.segmentation, second.eye.segmentation) == previews


def test_an_edit_made_while_the_project_is_read_again_is_not_lost_from_view(ui):
    model, document = ui.session.model, ui.session.current
    model.reload()
    document.confirm()
    model.set_details(document.name, Details("Kept"), "Note")
    ui.settle()
    assert (model.statuses, document.image.note) == ({document.name: "accepted"}, "Kept")


def test_a_second_eye_joins_the_list_when_it_is_found(open_window, eyes, tmp_path):
    (tmp_path / "faces").mkdir()
    (tmp_path / "faces/both.png").write_bytes(encode_png(np.hstack([eyes[0].image, eyes[2].image])))
    ui = open_window(new_project(tmp_path / "faces.iris", tmp_path / "faces"))
    assert ui.session.navigation.order == [image.name for image in ui.project.images()] == ["both.png", "both.png#2"]
    assert ui.session.current.segmentation.pupil.x < 640
    ui.keys("D")
    assert ui.session.current.segmentation.pupil.x > 640
    assert not ui.session.history.done


def test_images_out_of_view_give_up_their_pixels_when_memory_is_short(ui, monkeypatch):
    first = ui.session.current
    monkeypatch.setattr(documents, "SPARE_PIXELS", 0)
    ui.keys("D")
    assert (first.pixels, first.eye) == (None, None)
    ui.keys("A")
    assert ui.session.current is first
    assert first.eye
