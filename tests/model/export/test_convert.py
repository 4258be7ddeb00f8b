import shutil
import sys

import onnx
import paddle
import pytest
from click.testing import CliRunner

from dureader import InputError, Reader
from dureader.data.questions import read_questions
from dureader.extractors.spans.extractor import SpanExtractor
from dureader.reading.saved import FAST
from model.export import convert, repair
from model.networks.base import SpanNetwork
from preprocess.sources import SAMPLE
from serve.cli import main
from serve.commands import export as export_command


def test_an_export_gives_paddles_logits_on_real_text(tiny_run, tiny_export):
    asked = [(q.text, q.documents) for q in read_questions(SAMPLE / "devset" / "search.dev.json")]
    readings = (
        SpanExtractor.load(folder, threads=1).extract(asked)
        for folder in (tiny_run / "best", tiny_export)
    )
    for by_paddle, by_onnx in zip(*readings, strict=True):
        for expected, found in zip(by_paddle.logits, by_onnx.logits, strict=True):
            for name in ("start", "end", "attention"):
                assert abs(getattr(expected, name) - getattr(found, name)).max() < 1e-4


def test_the_int8_graph_has_quantised_lstms(tiny_export):
    kinds = {node.op_type for node in onnx.load(tiny_export / "model.int8.onnx").graph.node}
    assert "DynamicQuantizeLSTM" in kinds
    assert "LSTM" not in kinds


def test_a_graph_that_disagrees_is_refused_and_the_old_export_stays(
    tiny_run, tiny_export, tmp_path, monkeypatch
):
    out = shutil.copytree(tiny_export, tmp_path / "export")
    # This is the graph as paddle2onnx writes it, whose LSTMs read the padding.
    monkeypatch.setattr(repair, "_restore_lengths", lambda graph: None)
    with pytest.raises(InputError, match="fp32 graph's logits differ from Paddle's"):
        convert.export(tiny_run, out)
    assert list(tmp_path.iterdir()) == [out]
    assert convert.verify(out)["fp32"] < 1e-4


def test_a_model_that_quantises_badly_is_refused_but_exports_without_int8(
    tiny_run, tmp_path, monkeypatch
):
    monkeypatch.setattr(convert, "INT8_TOLERANCE", 0)
    out = tmp_path / "export"
    arguments = ["export", str(tiny_run), "--out", str(out)]
    refused = CliRunner().invoke(main, arguments)
    assert refused.exit_code == 1
    assert "--no-int8" in refused.stderr
    assert not out.exists()

    assert CliRunner().invoke(main, [*arguments, "--no-int8"]).exit_code == 0
    assert Reader.load(out).answer("谁", ["我"]).answers
    with pytest.raises(InputError, match="has no int8 graph"):
        Reader.load(out, precision="int8")


def test_the_command_overwrites_no_other_folder(tiny_run, tiny_export, tmp_path):
    (tmp_path / "notes.txt").touch()
    for source, cause in ((tiny_run, "is not empty"), (tiny_export, "exported already")):
        done = CliRunner().invoke(main, ["export", str(source), "--out", str(tmp_path)])
        assert done.exit_code == 1
        assert cause in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_the_check_runs_on_the_cpu_whatever_paddles_default_is(tiny_export, monkeypatch):
    devices, run = ["gpu:0"], SpanNetwork.run
    monkeypatch.setattr(paddle, "get_device", lambda: devices[-1])
    monkeypatch.setattr(paddle, "set_device", devices.append)
    used = []
    monkeypatch.setattr(SpanNetwork, "run", lambda *given: used.append(devices[-1]) or run(*given))
    convert.verify(tiny_export)
    assert (used, devices[-1]) == (["cpu"], "gpu:0")


def test_without_paddle2onnx_for_this_python_the_message_says_so(tiny_run, monkeypatch):
    monkeypatch.setitem(sys.modules, "paddle2onnx", None)
    monkeypatch.setattr(export_command, "LAST_PYTHON", (3, 10))
    done = CliRunner().invoke(main, ["export", str(tiny_run)])
    assert (done.exit_code, "Export under Python 3.10" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    "name", ["model.json", "vocabulary.json", "model.onnx", "ranker.safetensors"]
)
def test_a_model_that_lacks_a_file_is_an_input_error(name, tmp_path):
    for file in FAST.iterdir():
        if file.name != name:
            (tmp_path / file.name).symlink_to(file)
    with pytest.raises(InputError):
        Reader.load(tmp_path)
