"""Django's and Celery's settings. docs/deployment.md lists the environment variables that they read."""

from datetime import timedelta
from importlib.resources import files
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF, UNSAFE_INLINE

from geoanomaly_web.data_folder import data_folder, secret_key

env = environ.Env()
PACKAGE = Path(__file__).parent
# A wheel carries the templates and static files inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

DATA_DIR = data_folder()
SECRET_KEY = secret_key(DATA_DIR)
DEBUG = env.bool("GEOANOMALY_DEBUG", False)

PUBLIC_URL = env.str("GEOANOMALY_URL", "http://127.0.0.1:8000").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", urlsplit(PUBLIC_URL).hostname]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
BEHIND_TLS_PROXY = PUBLIC_URL.startswith("https://")
if BEHIND_TLS_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "style-src": [SELF, UNSAFE_INLINE],  # plotly styles its drawings inline
        "img-src": [SELF, "data:", "blob:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

INSTALLED_APPS = [
    "geoanomaly_web.pages",
    "geoanomaly_web.accounts",
    "geoanomaly_web.jobs",
    "geoanomaly_web.sources",
    "geoanomaly_web.training",
    "geoanomaly_web.triage",
    "geoanomaly_web.explore",
    "geoanomaly_web.notifications",
    "geoanomaly_web.api",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_celery_beat",
    "django_htmx",
    "ninja",  # serves the API reference's scripts from here
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    # Before the CSRF check, which reads the body: a stranger's upload is turned away unread.
    "geoanomaly_web.accounts.middleware.SignInRequired",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
    "geoanomaly_web.pages.errors.ExplainErrors",
]
CSRF_FAILURE_VIEW = "geoanomaly_web.pages.errors.stale_form"
ROOT_URLCONF = "geoanomaly_web.urls"
WSGI_APPLICATION = "geoanomaly_web.wsgi.application"
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "geoanomaly_web.pages.templatetags.figures",
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static", ("plotly", str(files("plotly") / "package_data"))]
WHITENOISE_USE_FINDERS = True  # no collectstatic step
WHITENOISE_AUTOREFRESH = DEBUG
TIME_ZONE = "UTC"
USE_I18N = False

DATABASES = {"default": env.db("DATABASE_URL", "sqlite://")}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["NAME"] = DATA_DIR / "geoanomaly.sqlite3"
    # A transaction takes the write lock as it begins, so writers wait their turn instead of failing halfway.
    DATABASES["default"]["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA mmap_size=1073741824",  # halves the time to search the queue
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
    }
DATABASES["default"] |= {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Beside the stored originals, so that keeping an upload is a rename.
FILE_UPLOAD_TEMP_DIR = DATA_DIR / "incoming"
FILE_UPLOAD_TEMP_DIR.mkdir(exist_ok=True)
MAX_UPLOAD_BYTES = int(env.float("GEOANOMALY_MAX_UPLOAD_GB", 50) * 2**30)
DATA_UPLOAD_MAX_NUMBER_FILES = 50_000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000  # the Tune page has up to three for each feature
WATCHED_DIR = Path(env.str("GEOANOMALY_WATCHED", str(DATA_DIR / "watched")))

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{rule}Validator"}
    for rule in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:login"
LOGIN_REDIRECT_URL = "/"
# By account: behind a proxy everyone shares an address, and a guesser can change theirs.
AXES_LOCKOUT_PARAMETERS = ["username"]
SILENCED_SYSTEM_CHECKS = ["axes.W006"]
AXES_FAILURE_LIMIT = 8
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
PASSWORD_RESET_TIMEOUT = 3600
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"

NINJA_PAGINATION_MAX_LIMIT = 1000

CAN_SEND_MAIL = "EMAIL_URL" in env
globals().update(env.email("EMAIL_URL", "dummymail://"))
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env.str("GEOANOMALY_MAIL_FROM", "geoanomaly@localhost")
# Networks that webhooks may reach although they are not public.
WEBHOOK_NETWORKS = [ip_network(network) for network in env.list("GEOANOMALY_WEBHOOK_NETWORKS", default=[])]

# A running job that has not been heard from for this long is taken to have lost its worker.
JOB_SILENCE = timedelta(seconds=env.float("GEOANOMALY_JOB_SILENCE", 45))
REDIS_URL = env.str("REDIS_URL", "")
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any]
if REDIS_URL:
    CELERY_BROKER_URL = REDIS_URL
    CELERY_WORKER_PREFETCH_MULTIPLIER = 1
else:
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = "geoanomaly_web.jobs.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"folder": str(DATA_DIR / "broker"), "polling_interval": 0.05}
    CELERY_WORKER_PREFETCH_MULTIPLIER = 0  # one worker takes everything; a limit would only add pauses
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
# Named here because a spawned worker rebuilds the Celery app from its settings alone, without autodiscovery.
CELERY_IMPORTS = [f"geoanomaly_web.{module.parent.name}.tasks" for module in sorted(PACKAGE.glob("*/tasks.py"))]
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = "quick"
CELERY_WORKER_POOL_START_METHOD = "spawn"  # polars hangs after a fork
CELERY_WORKER_PROC_ALIVE_TIMEOUT = 120
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = CELERY_WORKER_REDIRECT_STDOUTS = False
CELERY_BEAT_SCHEDULER = "geoanomaly_web.training.scheduler:Scheduler"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "filters": {"no health checks": {"()": lambda: lambda record: "/healthz" not in record.getMessage()}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "ERROR"},
        "django.request": {"filters": ["no health checks"]},
        "django.security.DisallowedHost": {"level": "CRITICAL"},  # the error page names the setting to change
    },
}
