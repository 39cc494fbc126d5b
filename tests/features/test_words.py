import numpy as np
import pandas as pd
import pytest
import torch
import transformers
import voxtraits as vt
from support import talk_of
from voxtraits.config.audio import ENCODERS
from voxtraits.features.encoder import Encoder
from voxtraits.features.lexical import Lexical
from voxtraits.features.linear import speed_up
from voxtraits.features.recipe import Recipe
from voxtraits.features.text_encoder import TextEncoder
from voxtraits.features.text_network import PLAIN_FAMILIES
from voxtraits.plugins import FEATURE_SET, find
from voxtraits.text.passages import Passage


def extract(texts, name="words", cores=1, **keys):
    table = pd.DataFrame({"speaker": range(len(texts)), "text": texts, "t": 1})
    corpus = vt.Corpus.from_frame(table, traits=["t"], labels="none", equal_rows="keep", **keys)
    return vt.extract(corpus, name, cores=cores)


def test_it_is_the_mean_of_every_layer_over_all_chunks(encoders):
    folder, text = encoders["words"]["model"], talk_of(0, np.random.default_rng(0), 300).split()
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    network, layers = transformers.AutoModel.from_pretrained(folder), []
    for first in (0, 100, 200):
        inputs = tokenizer(" ".join(text[first : first + 100]), return_tensors="pt")
        with torch.no_grad():
            states = network(**inputs, output_hidden_states=True).hidden_states
        layers.append(torch.cat(states, dim=2)[0, 1:-1])
    found = extract([" ".join(text)], encoders=encoders, precision="float32")
    np.testing.assert_allclose(found.iloc[0], torch.cat(layers).mean(dim=0), atol=1e-5)
    fewer = extract(
        [" ".join(text)], encoders={"words": encoders["words"] | {"layers": 1}}, precision="float32"
    )
    np.testing.assert_allclose(fewer, found.iloc[:, :32], atol=1e-6)


def test_the_default_is_multilingual_and_the_same_in_any_batch():
    texts = ["I love parties.", "Ich liebe Partys.", "I hate cold rain.", "Words go on. " * 200]
    together = extract([*texts, "I love my books.", "We hate the sun."], cores=2)[:4]
    alone = pd.concat(extract([text]) for text in texts[2:])
    np.testing.assert_allclose(together[2:], alone, atol=2e-5)
    likeness = together.filter(like="layer12").T.corr().to_numpy()
    assert likeness[0, 1] > likeness[0, 2] + 0.3


def test_a_model_of_the_other_kind_is_refused(encoders):
    with pytest.raises(vt.InputError, match="no text encoder"):
        TextEncoder("openai/whisper-tiny")
    with pytest.raises(vt.InputError, match="reads: text"):
        Encoder(encoders["words"]["model"])


def lexical(*passage):
    extractor = Lexical()
    return pd.Series(extractor.of_passages([Passage(*passage)], 1)[0], extractor.names)


def test_the_counts_of_a_text_worked_on_paper():
    found = lexical("Um, I I don\u2019t know. Do you think that we win?", "", 6)
    wanted = {"log_words": np.log10(11), "words_per_minute": 110, "repeats_share": 1 / 11}
    wanted |= {"sentence_words": 5.5, "questions_share": 0.5, "word_letters": 32 / 11}
    wanted |= {"fillers_share": 1 / 11, "i_share": 2 / 11, "we_share": 1 / 11}
    wanted |= {"you_share": 1 / 11, "negations_share": 1 / 11}
    assert found.dropna().to_dict() == pytest.approx(wanted)


def test_variety_does_not_follow_the_length():
    assert lexical("a b c d e " * 6)["variety"] == lexical("a b c d e " * 99)["variety"] == 0.2


@pytest.mark.parametrize(
    ("text", "fillers"),
    [
        ("Ähm, ich gehe um acht und er ist nicht da", 1 / 10),
        ("Euh, j'aime le thé et c'est tout", 1 / 9),
        ("Minä pidän teestä, um, todella paljon", np.nan),
    ],
)
def test_fillers_are_those_of_the_texts_language(text, fillers):
    assert lexical(text)["fillers_share"] == pytest.approx(fillers, nan_ok=True)


def test_a_script_without_spaces_has_no_counts_of_words():
    assert lexical("我喜欢喝茶和看书").isna().all()
    assert lexical("मुझे चाय पसंद है")["log_words"] == pytest.approx(np.log10(4))


@pytest.mark.parametrize("family", PLAIN_FAMILIES)
def test_onednn_gives_each_family_its_own_values(family):
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "vocab_size": 9}
    network = transformers.AutoModel.from_config(transformers.AutoConfig.for_model(family, **sizes))
    ids = torch.tensor([[3, 4, 5], [6, 7, 8]])
    with torch.inference_mode():
        plain = network.eval()(ids).last_hidden_state
        speed_up(network, torch.device("cpu"), "float32")
        np.testing.assert_allclose(network(ids).last_hidden_state, plain, atol=1e-5)


def test_any_family_has_the_rounded_weights_that_its_description_names(tmp_path, encoders):
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoders["words"]["model"])
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.ElectraConfig(vocab_size=len(tokenizer), **sizes)
    for part in (tokenizer, transformers.ElectraModel(config)):
        part.save_pretrained(tmp_path)
    for precision, is_rounded in {"auto": True, "float32": False}.items():
        options = {"model": str(tmp_path), "revision": "", "layers": None, "precision": precision}
        recipe = Recipe(find(ENCODERS["text"], FEATURE_SET), options, "cpu")
        weight = recipe.extractor.network.network.encoder.layer[0].output.dense.weight
        assert torch.equal(weight, weight.bfloat16().float()) == is_rounded
        assert ("in bfloat16" in recipe.description) == is_rounded
