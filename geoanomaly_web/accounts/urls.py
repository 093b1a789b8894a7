from django.contrib.auth.views import LogoutView
from django.urls import path

from geoanomaly_web.accounts.views import account, joining, passwords, people, workspaces

app_name = "accounts"
urlpatterns = [
    path("setup/<token>/", joining.setup, name="setup"),
    path("join/<token>/", joining.join, name="join"),
    path("login/", passwords.SignIn.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("reset/", passwords.AskForReset.as_view(), name="forgotten"),
    path("reset/<uidb64>/<token>/", passwords.Reset.as_view(), name="reset"),
    path("settings/", account.account, name="account"),
    path("settings/people/", people.members, name="people"),
    path("settings/people/<int:membership_id>/role/", people.change_role, name="role"),
    path("settings/people/<int:membership_id>/remove/", people.remove, name="remove"),
    path("settings/invitations/<int:invitation_id>/revoke/", people.revoke, name="revoke"),
    path("settings/workspace/", workspaces.workspace, name="workspace"),
    path("settings/workspace/new/", workspaces.create, name="new_workspace"),
    path("settings/audit/", workspaces.audit_trail, name="audit"),
]
