"""An index holds its sources' text, so nobody may read it who may not read all of them."""

import os
import stat
from functools import cache
from pathlib import Path

_OWNER, _GROUP, _EVERYONE = 0o700, 0o770, 0o777


class Permissions:
    """Works out the widest mode that the index in `folder` may have, from owners and modes."""

    def __init__(self, folder: Path) -> None:
        self._shared = set(folder.parents)  # These folders guard the index as they do a source.
        home = (folder if folder.exists() else folder.parent).stat()
        inherits = home.st_mode & stat.S_ISGID or not hasattr(os, "getegid")
        self._group = home.st_gid if inherits else os.getegid()
        self._folder_mode = cache(self._mode_of_folder)

    def mode_for(self, file: Path, status: os.stat_result) -> int:
        """The mode for this source's text. The folders above a file can shut people out too."""
        real = file.resolve() if file.is_symlink() else file.absolute()
        return self._mode(status, stat.S_IROTH) & self._folder_mode(real.parent)

    def _mode_of_folder(self, folder: Path) -> int:
        mode, real = _EVERYONE, folder.resolve()
        for place in (real, *real.parents):
            if place in self._shared:
                break
            mode &= self._mode(place.stat(), stat.S_IXOTH)
        return mode

    def _mode(self, status: os.stat_result, needed: int) -> int:
        """`needed` is the permission bit for others. The group's lies three bits higher."""
        if not status.st_mode & needed << 3:
            return _OWNER
        if status.st_mode & needed:
            return _EVERYONE
        return _GROUP if status.st_gid == self._group else _OWNER
