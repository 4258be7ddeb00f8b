"""Where each data set is published, its checksums and its terms."""

from dataclasses import dataclass
from typing import Literal

_BAIDU = "https://dataset-bj.cdn.bcebos.com/dureader"
_GITHUB = "https://raw.githubusercontent.com"
_DEMO = f"{_GITHUB}/baidu/DuReader/c625076b06da8f56d59f19c41c73bd580a98a347/DuReader-2.0/data/demo"
_CMRC = f"{_GITHUB}/ymcui/cmrc2018/c0eb1b6ba219847457e6af3180da722bbeb656af/squad-style-data"
_DRCD = f"{_GITHUB}/DRCKnowledgeTeam/DRCD/b944790de5af02c5fbb7cd9cb1473d27d169eebf"
_STARD = f"{_GITHUB}/oneal2000/STARD/bae10e1f358685446c3af4b15e7b94724f83bc9e/data"
_IMTQA = f"{_GITHUB}/SpursGoZmy/IM-TQA/de356ea6777cb527d2a44444bf7b8cf77262a7ce/data"
_IMTQA_FILES = {
    "dev_questions.json": "45132076d34ec48eb53f046b3643618de0572f57",
    "dev_tables.json": "2358e0d5a23ce75998f8379ba643807899f42811",
    "train_questions.json": "0146ae3dca2ea9a56b8d91e49953017353b208b9",
    "train_tables.json": "c2e5cf77566031493f6c74085338ae563c9503d9",
}


@dataclass(frozen=True)
class Remote:
    """A published file, saved as `name`. A zip is unpacked, less its top folder `root`."""

    url: str
    name: str
    checksum: str
    algorithm: Literal["md5", "git blob id"] = "git blob id"
    max_bytes: int = 200 * 10**6
    root: str | None = None


@dataclass(frozen=True)
class DataSet:
    name: str
    terms: str
    files: tuple[Remote, ...]


def _full_dureader(name: str, kind: str, md5: str) -> DataSet:
    archive = f"dureader_{kind}.zip"
    return DataSet(
        name,
        "DuReader 2.0 is Baidu's (He et al. 2018). Its repository, github.com/baidu/DuReader, "
        "states only Apache-2.0, but the archive comes with an agreement of its own, which allows "
        "non-commercial research only and forbids passing the data on. Read it, and use the data "
        "only if you accept it.",
        (Remote(f"{_BAIDU}/{archive}", archive, md5, "md5", max_bytes=16 * 10**9, root=kind),),
    )


def _demo_file(split: str, blob: str) -> Remote:
    name = f"{split}set/search.{split}.json"
    return Remote(f"{_DEMO}/{name}", name, blob)


def _cmrc_file(split: str, blob: str) -> Remote:
    return Remote(f"{_CMRC}/cmrc2018_{split}.json", f"{split}.json", blob)


_ALL = (
    _full_dureader("dureader", "raw", "dc7658b8cdf4f94b8714d130b7d15196"),
    _full_dureader("dureader-preprocessed", "preprocessed", "3db9a32e5a7c5375a604a70687b45479"),
    DataSet(
        "dureader-demo",
        "The DuReader 2.0 demo is Baidu's (He et al. 2018), under Apache-2.0; "
        "see github.com/baidu/DuReader.",
        (
            _demo_file("train", "b8d151279e64ff3044b6560ca91766ac05007906"),
            _demo_file("dev", "7a2f949bf95e3f05338a4a661a2c8fbf44094186"),
            _demo_file("test", "cee592a05133decb75ec6a8cd64bf4e59f4f7a4c"),
        ),
    ),
    DataSet(
        "cmrc2018",
        "CMRC 2018 is by Cui et al. (2019), under CC BY-SA 4.0; see github.com/ymcui/cmrc2018.",
        (
            _cmrc_file("train", "cd56f7d38f6f4a6f92df2616479bbf134a37bebf"),
            _cmrc_file("dev", "94c1f2df14a669b0b7b836665d6339a34df8aa97"),
            _cmrc_file("trial", "020e3559e914d23404ffc5bf9411ee52a9c38451"),
        ),
    ),
    DataSet(
        "drcd",
        "DRCD is by Delta Research Center (Shao et al. 2018), under CC BY-SA 3.0; "
        "see github.com/DRCKnowledgeTeam/DRCD.",
        (
            Remote(
                f"{_DRCD}/DRCD_training.json",
                "train.json",
                "35480d22ed6449adeb1bece5ae27d0889bf8b7af",
            ),
            Remote(
                f"{_DRCD}/DRCD_dev.json", "dev.json", "daa42e47130e8d5b907b87e75cecc8fb807fd4f5"
            ),
        ),
    ),
    DataSet(
        "stard",
        "STARD is by THUIR (2024), under the MIT licence; see github.com/oneal2000/STARD.",
        (
            Remote(
                f"{_STARD}/queries.json", "queries.json", "4eb74f2bafdda56e1fd7ac9333047fd4ca81e50e"
            ),
        ),
    ),
    DataSet(
        "imtqa",
        "IM-TQA is by Zheng et al. (2023), under the Computational Use of Data Agreement 1.0; "
        "see github.com/SpursGoZmy/IM-TQA.",
        tuple(Remote(f"{_IMTQA}/{name}", name, blob) for name, blob in _IMTQA_FILES.items()),
    ),
)
DATA_SETS = {data_set.name: data_set for data_set in _ALL}
