"""Whisper-base on SPC clips, against the usual padded route through transformers, on one core."""

import soundfile
import soxr
import torch
from common import cpu_seconds, spc_files
from transformers import WhisperFeatureExtractor, WhisperModel
from voxtraits.features.encoder import Encoder

NAME = "openai/whisper-base"
clips = [soxr.resample(*soundfile.read(file, dtype="float32"), 16000) for file in spc_files()[::40]]
encoder = Encoder(NAME, window_seconds=5, precision="auto")
frontend, network = (
    WhisperFeatureExtractor.from_pretrained(NAME),
    WhisperModel.from_pretrained(NAME),
)


@torch.inference_mode()
def padded(clip):
    mel = frontend(clip, sampling_rate=16000, return_tensors="pt").input_features
    return torch.cat(network.encoder(mel, output_hidden_states=True).hidden_states).mean(dim=1)


ours = theirs = 0
for clip in clips:
    ours += cpu_seconds(encoder, clip, 16000)[0] / len(clips)
    theirs += cpu_seconds(padded, clip)[0] / len(clips)
print(f"On the {encoder.runs_on}: {ours:.3f} s against {theirs:.2f} s a clip")
print(f"{theirs / ours:.1f} times as fast")
