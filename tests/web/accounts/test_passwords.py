import re

from django.test import Client

from tests.support.members import PASSWORD

NEW = "another long passphrase"


def signs_in(user, password, address="127.0.0.1"):
    return Client().post("/login/", {"username": user.username, "password": password}, REMOTE_ADDR=address).status_code


def test_guessing_locks_the_account_even_from_changing_addresses(analyst, viewer, settings):
    for attempt in range(settings.AXES_FAILURE_LIMIT):
        signs_in(analyst.user, "a guess", f"127.0.0.{attempt + 1}")
    assert signs_in(analyst.user, PASSWORD) == 429
    assert signs_in(viewer.user, PASSWORD) == 302


def test_a_mailed_link_resets_the_password_once(analyst, client, settings, mailoutbox):
    settings.CAN_SEND_MAIL = True
    analyst.post("/settings/", {"email": "me@example.com", "password": PASSWORD})
    client.post("/reset/", {"email": "me@example.com"})
    link = re.search(r"/reset/\S+", mailoutbox[0].body)[0]
    client.post(client.get(link).url, {"new_password1": NEW, "new_password2": NEW})
    assert (signs_in(analyst.user, PASSWORD), signs_in(analyst.user, NEW)) == (200, 302)
    assert "used or expired" in Client().get(link).text


def test_without_mail_the_reset_page_says_what_to_do_instead(client):
    assert "changepassword" in client.get("/reset/").text


def test_the_mail_address_changes_only_with_the_password(analyst):
    analyst.post("/settings/", {"email": "thief@example.com", "password": "a guess"})
    analyst.user.refresh_from_db()
    assert analyst.user.email == ""


def test_changing_the_password_keeps_this_session(analyst):
    analyst.post("/settings/", {"old_password": PASSWORD, "new_password1": NEW, "new_password2": NEW})
    assert signs_in(analyst.user, NEW) == 302
    assert analyst.get("/settings/").status_code == 200
