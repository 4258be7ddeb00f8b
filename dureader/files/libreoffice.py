"""Converts the old formats of Office and WPS to today's, through LibreOffice."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from dureader.errors import InputError
from dureader.files.limits import Limits

# Naming the filter stops LibreOffice from taking a damaged file for text, or for a web page.
_FILTERS = {
    "doc": ("MS Word 97", "docx"),
    "rtf": ("Rich Text Format", "docx"),
    "wordml": ("MS Word 2003 XML", "docx"),
    "et": ("MS Excel 97", "xlsx"),
    "ppt": ("MS PowerPoint 97", "pptx"),
}
# The only kinds of address that it may open. Left to itself, it fetches a file's linked pictures.
_LOCAL = {
    "file": "File",
    "vnd.sun.star.pkg": "Package",
    "vnd.sun.star.zip": "Package",
    "vnd.sun.star.expand": "Expand",
    "vnd.sun.star.tdoc": "TransientDocuments",
}
_PROVIDER = """<node oor:name="{0}" oor:op="replace">
  <prop oor:name="URLTemplate"><value>{0}</value></prop>
  <prop oor:name="ServiceName"><value>com.sun.star.ucb.{1}ContentProvider</value></prop>
  <prop oor:name="Arguments"><value/></prop>
</node>"""
_SETTINGS = f"""<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
  <prop oor:name="DisableMacrosExecution" oor:op="fuse"><value>true</value></prop>
  <prop oor:name="BlockUntrustedRefererLinks" oor:op="fuse"><value>true</value></prop>
</item>
<item oor:path="/org.openoffice.ucb.Configuration/ContentProviders/Local/SecondaryKeys">
  <node oor:name="Office" oor:op="replace"><node oor:name="ProviderData">
    {"".join(_PROVIDER.format(*one) for one in _LOCAL.items())}
  </node></node>
</item>
</oor:items>"""


def convert(data: bytes, kind: str, limits: Limits) -> bytes:
    """The file as .docx, .xlsx or .pptx. `kind` is doc, rtf, wordml, et or ppt.

    LibreOffice gets a new profile, which runs no macro and follows no link. It therefore neither
    waits for a copy that the user has open, nor leaves anything in the home folder.
    """
    reader, suffix = _FILTERS[kind]
    program = shutil.which("soffice") or shutil.which("libreoffice")
    if not program:
        raise InputError(
            "this format is read through LibreOffice, which is not on PATH. "
            f"Install it, or save a copy as .{suffix}."
        )
    with tempfile.TemporaryDirectory(prefix="dureader-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        source, profile = folder / f"file.{kind}", folder / "profile"
        source.write_bytes(data)
        (profile / "user").mkdir(parents=True)
        (profile / "user" / "registrymodifications.xcu").write_text(_SETTINGS, "utf-8")
        command = [program, f"-env:UserInstallation={profile.as_uri()}", "--headless"]
        command += [f"--infilter={reader}", "--convert-to", suffix, "--outdir", name, str(source)]
        try:
            _run(command, name, limits.seconds)
        except subprocess.TimeoutExpired as error:
            raise InputError(
                f"LibreOffice did not convert it within the limit of {limits.seconds:g} seconds. "
                f"Save a copy as .{suffix}."
            ) from error
        except OSError as error:
            raise InputError(f"LibreOffice cannot be started ({error.strerror})") from error
        converted = source.with_suffix(f".{suffix}")
        if not converted.is_file():
            raise InputError(
                "LibreOffice cannot open it: it is damaged or encrypted, or LibreOffice was "
                f"installed in part. Save a copy as .{suffix}, without a password."
            )
        return converted.read_bytes()


def _run(command: list[str], home: str, seconds: float) -> None:
    homes = dict.fromkeys(("HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"), home)
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | homes,
        start_new_session=True,
    ) as process:
        try:
            process.wait(seconds)
        except BaseException:
            # The command only launches the program that does the work, so its children go too.
            if os.name == "posix":
                os.killpg(process.pid, signal.SIGKILL)
            else:
                subprocess.run(["taskkill", "/f", "/t", "/pid", str(process.pid)], check=False)
            raise
