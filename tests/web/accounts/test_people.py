from geoanomaly_web.accounts import people
from geoanomaly_web.accounts.models import Role, Workspace
from tests.support.members import member


def membership(client):
    return client.user.memberships.get()


def test_a_new_role_applies_at_once_and_is_in_the_audit_trail(administrator, viewer):
    assert viewer.get("/settings/people/").status_code == 403
    administrator.post(f"/settings/people/{membership(viewer).pk}/role/", {"role": Role.ADMINISTRATOR})
    assert f"Changed the role of {viewer.user} to administrator" in viewer.get("/settings/audit/").text


def test_the_last_administrator_cannot_step_down_or_leave(administrator):
    url = f"/settings/people/{membership(administrator).pk}"
    for answer in (administrator.post(f"{url}/role/", {"role": Role.VIEWER}), administrator.post(f"{url}/remove/")):
        assert "needs an administrator" in answer.text
    assert membership(administrator).role == Role.ADMINISTRATOR


def test_a_removed_member_sees_nothing_and_their_invitations_lapse(administrator, workspace):
    leaver = member(workspace, Role.ADMINISTRATOR, "leaver")
    link = people.invite(workspace, "leaver@example.com", Role.ADMINISTRATOR, leaver.user)
    administrator.post(f"/settings/people/{membership(leaver).pk}/remove/")
    assert leaver.get("/settings/").status_code == 403
    assert leaver.post(link).status_code == 403


def test_only_the_owner_creates_workspaces(administrator):
    assert administrator.post("/settings/workspace/new/", {"new-name": "Client"}).status_code == 403
    administrator.user.is_superuser = True
    administrator.user.save()
    administrator.post("/settings/workspace/new/", {"new-name": "Client"})
    assert Workspace.objects.get(name="Client").memberships.get().user == administrator.user


def test_the_workspace_switcher_is_hidden_while_there_is_one(administrator):
    assert 'name="workspace"' not in administrator.get("/settings/").text
    people.create_workspace("Client", administrator.user)
    assert 'name="workspace"' in administrator.get("/settings/").text
