import pytest
from playwright.sync_api import expect

from tests.processes.test_browser import press

pytestmark = pytest.mark.usefixtures("database_beside_the_browser")


def test_the_first_click_after_typing_a_venues_name_counts(admins_page, dataset):
    admin = admins_page
    admin.goto(dataset.get_absolute_url())
    admin.get_by_role("link", name="Add reviews").click()
    file = {"name": "june.csv", "mimeType": "text/csv", "buffer": b"text\nA fox came in\n"}
    admin.get_by_label("Reviews file").set_input_files(file)
    press(admin, "Upload")

    admin.get_by_label("Venue’s name").press_sequentially("Badger Inn")
    # Held down for so long that the new preview arrives meanwhile.
    admin.get_by_role("button", name="Add to the dataset").click(delay=1500)

    admin.get_by_role("link", name="Files", exact=True).click()
    expect(admin.get_by_text("0 venues matched, 1 created")).to_be_visible(timeout=30_000)
    admin.get_by_role("link", name="Venues").click()
    expect(admin.get_by_role("link", name="Badger Inn")).to_be_visible()
