from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "studyproject"

    def ready(self) -> None:
        # Whatever queues a job sends it through Celery's default application.
        import studyproject.celery  # noqa: F401
