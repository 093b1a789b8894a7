from django.db.models import QuerySet
from django_celery_beat.schedulers import DatabaseScheduler


class Scheduler(DatabaseScheduler):
    def enabled_models_qs(self) -> QuerySet:
        """The library leaves out tasks that are due more than two hours away, and so would not make up a missed run."""
        return self.Model.objects.enabled()
