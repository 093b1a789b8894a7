import gc
import sys

from django.core.wsgi import get_wsgi_application
from django.urls import resolve

# A verdict gives up the interpreter at each query while it holds the write lock. By default it would then wait 5 ms
# behind every page that is being drawn.
sys.setswitchinterval(0.0002)

application = get_wsgi_application()

# With every view loaded, take the libraries out of the collector's rounds, each of which would stall a page for 80 ms.
resolve("/")
gc.freeze()
