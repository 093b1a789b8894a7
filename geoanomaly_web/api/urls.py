from django.urls import path

from geoanomaly_web.api import tokens

app_name = "api"
urlpatterns = [
    path("settings/tokens/", tokens.tokens, name="tokens"),
    path("settings/tokens/<int:token_id>/revoke/", tokens.revoke, name="revoke"),
]
