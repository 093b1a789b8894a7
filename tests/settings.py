import atexit
import os
import shutil
import tempfile

# Tests never touch the developer's own data folder.
os.environ["GEOANOMALY_DATA"] = tempfile.mkdtemp(prefix="geoanomaly-tests-")
atexit.register(shutil.rmtree, os.environ["GEOANOMALY_DATA"], ignore_errors=True)

from geoanomaly_web.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
