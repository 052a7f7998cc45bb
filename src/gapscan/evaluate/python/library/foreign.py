"""What may be assumed of a call that is not modelled. Any other could end the process, so the trail ends with it."""

from collections.abc import Sequence

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.python.library.streams import File
from gapscan.evaluate.python.objects import Opaque, Value
from gapscan.evaluate.python.runtime import Runtime
from gapscan.evaluate.values import HOLE, UNKNOWN

# These only work out a value, or change nothing that decides an outcome.
_HARMLESS = (
    *("datetime.", "time.", "zoneinfo.", "calendar.", "hashlib.", "hmac.", "uuid.", "secrets.", "math.", "difflib."),
    *("random.random", "random.choice", "random.randint", "platform.", "getpass.getuser", "socket.gethostname"),
    *("warnings.", "colorama.", "dotenv.", "fcntl.", "locale.", "tempfile.", "mimetypes.", "html.", "zlib."),
    *("os.getpid", "os.getppid", "os.getuid", "os.geteuid", "os.chmod", "os.umask", "os.utime", "os.fsync"),
    *("os.path.getmtime", "signal.alarm", "typing.", "typing_extensions."),
    *("threading.Lock", "threading.RLock", "termcolor.colored"),
)
# These may also raise.
_FALLIBLE = (
    *(
        "urllib.request.",
        "http.client.",
        "requests.",
        "httpx.",
        "socket.",
        "sqlite3.",
        "ast.",
        "base64.",
        "codecs.decode",
    ),
    *("shutil.copy", "shutil.rmtree", "os.kill", "ipaddress."),
)
# These write messages for people, which are taken to go to standard error.
_LOGGERS = ("logging.", "loguru.", "structlog.", "rich.console.", "rich.panel.", "rich.table.", "rich.text.")
_LOUD_LOGGING = (".warning", ".error", ".critical", ".exception", ".print")


def call_foreign(py: Runtime, function: Opaque, arguments: Sequence[Value]) -> Value:
    name, process = function.name, py.host.process
    streams = [argument.stream for argument in arguments if type(argument) is File]
    if any(stream is process.stdin or stream is process.stdout for stream in streams):
        raise LostError(f"it hands its input or output to `{name}`, which is not modelled")
    if name == "signal.signal":
        return None
    if name.startswith(_LOGGERS) and not any(type(text) is str and text.startswith("{") for text in arguments):
        if name.endswith(_LOUD_LOGGING):
            py.host.write(
                process.stderr, f"{HOLE}{arguments[0]}\n" if arguments and type(arguments[0]) is str else HOLE
            )
        return Opaque("logging.Logger")
    if not name.startswith((*_HARMLESS, *_FALLIBLE)):
        raise LostError(f"it calls `{name}`, which is not modelled")
    if not name.startswith(_HARMLESS) and py.host.may_fail(f"`{name}`"):
        raise py.thrown(UNKNOWN)
    return py.call_on_unknown(arguments)
