import pytest
import torch

from biaseq import hardware
from biaseq.training.devices import repeatable


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a torch that finds no GPU")
def test_a_listed_gpu_that_torch_cannot_use_is_no_gpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    assert hardware.gpus() == []
    monkeypatch.setattr(hardware, "_torch_finds_a_gpu", lambda: True)
    assert hardware.gpus() == ["0"]


def test_a_run_turns_tf32_off_and_gives_the_programs_settings_back():
    cudnn = torch.backends.cudnn
    with repeatable(small=False):
        assert (cudnn.enabled, cudnn.deterministic, cudnn.allow_tf32) == (True, True, False)
    assert (cudnn.enabled, cudnn.deterministic, cudnn.allow_tf32) == (True, False, True)
