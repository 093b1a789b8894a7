from importlib import import_module

from django.apps import AppConfig


class NotificationsConfig(AppConfig):
    name = "geoanomaly_web.notifications"

    def ready(self) -> None:
        import_module(f"{self.name}.news")  # connects its receivers
