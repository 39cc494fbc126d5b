import fnmatch
import json

import numpy as np
import pytest
import soxr
import torch
import transformers
from safetensors.torch import save_file
from support import RATE, speech
from voxtraits.config.study import Study
from voxtraits.devices import pick_device
from voxtraits.errors import InputError
from voxtraits.features.encoder import Encoder
from voxtraits.features.extract import extract_vectors
from voxtraits.features.pretrained import in_chunks, loaded_megabytes, locate
from voxtraits.features.recipe import Recipe
from voxtraits.plugins import FEATURE_SET, find

TINY = {
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 24,
    "conv_dim": [8] * 7,
    "num_conv_pos_embedding_groups": 2,
}


def recipe_for(**options):
    return Recipe(find("encoder", FEATURE_SET), options, "cpu")


@pytest.fixture(scope="module")
def whisper():
    return Encoder("openai/whisper-tiny", layers=2, pool="hidden")


def test_whisper_equals_transformers_where_nothing_is_padded(whisper):
    samples = np.resize(speech(), 30 * RATE)
    mel = whisper.network.frontend(samples, sampling_rate=RATE, return_tensors="pt").input_features
    with torch.no_grad():
        reference = transformers.WhisperModel.from_pretrained("openai/whisper-tiny").encoder
        states = reference(mel, output_hidden_states=True).hidden_states[:3]
    np.testing.assert_allclose(whisper(samples, RATE), torch.cat(states).mean(1).ravel(), atol=1e-4)


def test_whisper_pools_real_frames_and_hears_past_30_seconds(whisper):
    def distance(a, b):
        return np.linalg.norm(whisper(a, RATE) - whisper(b, RATE))

    first, second = np.resize(speech(), 17 * RATE), np.zeros(17 * RATE, np.float32)
    halves = (whisper(first, RATE) + whisper(second, RATE)) / 2
    np.testing.assert_allclose(whisper(np.r_[first, second], RATE), halves, atol=1e-5)
    assert distance(speech(), first) < distance(speech(), np.r_[speech(), second])


def test_encoders_resample(whisper):
    narrow = soxr.resample(speech(), RATE, 8000)
    np.testing.assert_allclose(
        whisper(narrow, 8000), whisper(soxr.resample(narrow, 8000, RATE), RATE)
    )


@pytest.mark.parametrize("family", ["Wav2Vec2", "Hubert", "WavLM"])
def test_an_embedding_is_the_same_in_any_company(tmp_path, store, family):
    torch.manual_seed(0)
    model = getattr(transformers, f"{family}Model")(
        getattr(transformers, f"{family}Config")(**TINY)
    )
    model.eval().save_pretrained(tmp_path / "model")
    frontend = transformers.Wav2Vec2FeatureExtractor()
    frontend.save_pretrained(tmp_path / "model")
    short, long = speech()[:RATE], np.resize(speech(1), 10 * RATE)
    recipe = recipe_for(model=str(tmp_path / "model"), pool="hidden")
    x = extract_vectors(recipe, store, [store.save(long), store.save(short)], threads=2).x
    with torch.no_grad():
        inputs = frontend(short, sampling_rate=RATE, return_tensors="pt").input_values
        states = model(inputs, output_hidden_states=True).hidden_states
    np.testing.assert_allclose(x[1], torch.cat(states).mean(1).ravel(), atol=1e-5)
    inner = Encoder(str(tmp_path / "model"), pool="feed_forward", units=99)(short, RATE)
    assert inner.shape == (2 * 24,)
    some = Encoder(str(tmp_path / "model"), pool="feed_forward", units=2)
    assert some.names == ["layer1_0", "layer1_1", "layer2_0", "layer2_1"]
    np.testing.assert_allclose(some(short, RATE), inner[[0, 1, 24, 25]], atol=1e-6)
    with pytest.raises(InputError, match="not those of revision"):
        locate(str(tmp_path / "model"), "0" * 40)


@pytest.mark.parametrize("fault", ["compiled", "encoder alone", "pointer", "cut off"])
def test_an_encoder_without_all_its_weights_is_refused(tmp_path, fault):
    sizes = {"encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8}
    model = transformers.WhisperModel(transformers.WhisperConfig(d_model=12, **sizes))
    (model.encoder if fault == "encoder alone" else model).save_pretrained(tmp_path)
    transformers.WhisperFeatureExtractor().save_pretrained(tmp_path)
    file = tmp_path / "model.safetensors"
    if fault == "compiled":
        save_file({f"_orig_mod.{k}": v.clone() for k, v in model.state_dict().items()}, file)
    elif fault == "pointer":
        file.write_text("version https://git-lfs.github.com/spec/v1\nsize 1\n")
    elif fault == "cut off":
        file.write_bytes(file.read_bytes()[:9000])
    message = {"pointer": "git lfs pull", "cut off": "is no encoder"}.get(fault, "lacks .* weights")
    with pytest.raises(InputError, match=message):
        Encoder(str(tmp_path))


def test_what_a_hub_cache_lacks_is_fetched(tmp_path, monkeypatch):
    revision = "a" * 40
    folder = tmp_path / "models--lab--voice" / "snapshots" / revision
    folder.mkdir(parents=True)
    for name in ("config.json", "model.safetensors"):
        (folder / name).touch()

    def download(*_, **__):
        (folder / "preprocessor_config.json").touch()
        return folder

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    assert (locate("lab/voice", revision)[0] / "preprocessor_config.json").exists()
    monkeypatch.setattr("huggingface_hub.snapshot_download", None)
    assert locate("lab/voice", revision) == (folder, revision)


def test_windows_have_one_length_and_leave_nothing_out():
    windows = in_chunks(np.arange(12 * RATE, dtype=np.float32) / RATE, RATE, 5)
    assert [(own[0], len(own) / RATE) for own in windows] == [(0, 5), (3.5, 5), (7, 5)]


def test_w2v_bert_equals_transformers(tmp_path):
    torch.manual_seed(0)
    sizes = {key: value for key, value in TINY.items() if "conv" not in key}
    model = transformers.Wav2Vec2BertModel(transformers.Wav2Vec2BertConfig(**sizes)).eval()
    frontend, samples = transformers.SeamlessM4TFeatureExtractor(), speech()[: 2 * RATE]
    for part in (model, frontend):
        part.save_pretrained(tmp_path)
    with torch.no_grad():
        inputs = frontend(samples, sampling_rate=RATE, return_tensors="pt")
        states = model(**inputs, output_hidden_states=True).hidden_states
    for layers in (1, 2):
        wanted = torch.cat(states[: layers + 1]).mean(1).ravel()
        found = Encoder(str(tmp_path), layers=layers)(samples, RATE)
        np.testing.assert_allclose(found, wanted, atol=1e-5)
    assert Encoder(str(tmp_path), pool="feed_forward")(samples, RATE).shape == (2 * 24,)


def test_the_methods_name_no_more_layers_than_there_are():
    for layers, text in {3: "the first 3 layers", 12: "every layer"}.items():
        study = Study(encoders={"whisper": {"model": "openai/whisper-tiny", "layers": layers}})
        assert text in Recipe.of(study, "whisper").pinned().description


def test_batches_as_on_a_gpu_change_no_embedding(store):
    seconds = (1, 7, 1, 2, 11)
    clips = [store.save(np.resize(speech(n), own * RATE)) for n, own in enumerate(seconds)]
    recipe = recipe_for(model="openai/whisper-tiny", layers=1, window_seconds=5)
    alone = extract_vectors(recipe, store, clips, cached=False).x
    recipe.extractor.clips_at_once, recipe.extractor.network.batch_seconds = 4, 15
    together = extract_vectors(recipe, store, clips, cached=False).x
    np.testing.assert_allclose(together, alone, atol=1e-5)


def test_machines_with_and_without_bfloat16_agree_and_the_cache_says_which_ran(store, monkeypatch):
    clips = [store.save(speech(seed)) for seed in range(6)]

    def extract(precision, has_bfloat16, clips=clips, cached=False):
        monkeypatch.setattr("voxtraits.features.linear.has_bfloat16", lambda: has_bfloat16)
        recipe = recipe_for(model="openai/whisper-tiny", layers=2, precision=precision)
        return extract_vectors(recipe, store, clips, cached=cached)

    quick, plain, exact = extract("auto", True), extract("auto", False), extract("float32", True)
    assert (quick.ran_on, exact.ran_on) == (["cpu in bfloat16"], ["cpu in float32"])

    def shift(other):
        return np.abs((quick.x - other.x).mean(axis=0) / exact.x.std(axis=0)).mean()

    assert shift(plain) < min(0.01, shift(exact) / 3)
    extract("auto", True, clips[:2], cached=True)
    assert extract("auto", False, cached=True).ran_on == ["cpu in bfloat16", "cpu in float32"]


@pytest.mark.skipif(torch.cuda.is_available(), reason="it needs a GPU that does not work")
def test_a_gpu_that_is_there_but_does_not_work(monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    pick_device.cache_clear()
    assert pick_device("auto").type == "cpu"
    with pytest.raises(InputError, match="'cuda' cannot be used here"):
        Recipe.of(Study(device="cuda"), "whisper").extractor(speech(), RATE)


@pytest.mark.parametrize(
    "needed",
    [
        ["model.safetensors"],
        ["model-00001-of-00001.safetensors", "model.safetensors.index.json"],
        ["pytorch_model.bin"],
    ],
)
def test_weights_are_downloaded_in_one_form(tmp_path, monkeypatch, needed):
    copies = ["model.fp32-00001-of-00002.safetensors", "pytorch_model.fp32-00001-of-00002.bin"]
    content = json.dumps({"weight_map": {"a": needed[0]}}).ljust(10**6)

    def download(*_, allow_patterns, **__):
        for pattern in allow_patterns:
            for name in fnmatch.filter([*needed, *copies, "pytorch_model.bin"], pattern):
                (tmp_path / name).write_text(content)
        return tmp_path

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    assert sorted(file.name for file in locate("lab/voice")[0].iterdir()) == needed
    assert loaded_megabytes(tmp_path) == 3


def test_another_model_for_whisper_takes_none_of_the_defaults_layers():
    def whisper(**keys):
        own = Study(encoders={"whisper": keys}).encoders["whisper"]
        return own.model, own.layers, own.pool, own.units

    assert whisper(model="openai/whisper-base") == ("openai/whisper-base", None, "hidden", None)
    assert whisper(layers=4) == ("openai/whisper-small", 4, "feed_forward", 1536)


@pytest.mark.parametrize("precision", ["auto", "float32"])
def test_the_methods_say_when_weights_are_rounded(precision):
    study = Study(precision=precision, encoders={"whisper": {"revision": "main"}})
    assert ("bfloat16" in Recipe.of(study, "whisper").description) == (precision == "auto")
