import json
import resource
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

import engine
from support.devices import HEADS, Twin, assert_gradients_near, untrained
from support.models import (
    BERT,
    DISTILBERT_QA,
    MINILM,
    MODERNBERT,
    MPNET,
    MULTILINGUAL_MINILM,
    ROBERTA,
    XLM_R,
    Stock,
    assert_near,
    copy_model,
    movement,
    require_hub,
    untrained_bert,
)
from support.small_bert import random_tensors, write_bert
from support.workloads import generated_ids

TEXTS = [
    "A fine book.",
    "The battery died after two days, and nobody answered my letters.",
    "Meh",
    "Five stars, would buy again! 東京",
    "It does what it says, no more and no less.",
    "Café au lait was cold. " * 30,
]
LABELS = [3, 0, 2, 4, 2, 1]
EVERY = list(range(len(TEXTS)))


def load(name, texts=TEXTS, labels=LABELS):
    return engine.load(engine.open_cpu(1), str(name), texts, labels, 0)


def twins(name, texts=TEXTS, labels=LABELS):
    """Ours and the stock model, with the same untrained head."""
    ours = load(name, texts, labels)
    stock = Stock.pretrained(name, texts, labels)
    stock.model.eval()  # No dropout.
    weights = ours.weights()
    assert weights.keys() == stock.parameters().keys()
    has_new_pooler = name in (ROBERTA, DISTILBERT_QA, XLM_R, MPNET)
    fresh = ("classifier", "pooler") if has_new_pooler else "classifier"
    for key in (key for key in weights if key.startswith(fresh)):
        stock.parameters()[key].data = torch.tensor(weights[key])
    return ours, stock


def assert_same_movement(start, ours, stock):
    assert_near(movement(start, ours), movement(start, stock), tolerance=5e-3)


@pytest.mark.usefixtures("each_instruction_set")
@pytest.mark.parametrize("name", [BERT, MINILM, ROBERTA, DISTILBERT_QA])
def test_logits_and_gradients(name):
    require_hub(name)
    assert_same_logits_and_gradients(*twins(name))


@pytest.mark.parametrize("name", [XLM_R, MULTILINGUAL_MINILM, MPNET, MODERNBERT])
def test_logits_gradients_and_ten_steps_of_further_architectures(name):
    require_hub(name)
    ours, stock = twins(name)
    # transformers' own fp32 gradients of ModernBERT are 3e-4 from those in fp64.
    assert_same_logits_and_gradients(ours, stock, 1e-3 if name == MODERNBERT else 1e-4)
    stock.optimizer.zero_grad()
    assert_same_ten_steps(ours, stock)


@pytest.mark.usefixtures("each_instruction_set")
@pytest.mark.parametrize("architecture", ["MPNet", "ModernBert"])
@pytest.mark.parametrize("head", HEADS)
def test_relative_positions_under_every_head(architecture, head):
    twin = Twin(untrained(architecture, head, width=44), [200, 65, 2])
    logits, _, gradients = twin.run()
    ours = twin.copy_to(engine.open_cpu(1))
    np.testing.assert_allclose(ours.logits(), logits, atol=1e-4)
    assert_gradients_near(ours.loss_and_gradients([0, 1, 2])[1], gradients, 1e-4)


def test_words_never_seen_take_no_memory_for_gradients_or_moments():
    def resident_bytes():
        return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()

    model = untrained_bert("tiny", vocab_size=250_000)
    ours = Stock(model, generated_ids(4, 0), [0] * 4).copy_to(engine.open_cpu(1))
    before = resident_bytes()
    ours.steps([[0, 1], [2, 3]], 1e-4)
    table_bytes = model.bert.embeddings.word_embeddings.weight.nbytes
    assert resident_bytes() - before < table_bytes / 2  # In full they would take three tables.


def test_several_labels_have_transformers_loss():
    model = untrained("Bert", HEADS[0])
    model.config.problem_type = "multi_label_classification"
    ids, labels = [[5, 6, 7], [8, 9, 10]], torch.tensor([[1.0, 0, 0, 1, 0], [0, 0, 0, 0, 0]])
    loss = model(torch.tensor(ids), labels=labels).loss
    loss.backward()
    ours = copy_model(engine.open_cpu(1), model, ids, ((2 * labels - 1) / 5).tolist())
    found, gradients = ours.loss_and_gradients([0, 1])
    assert found == pytest.approx(loss.item(), abs=1e-5)
    assert_near(gradients, Stock(model, ids, labels).gradients(), 1e-4)


def stock_logits(stock):
    """Padding the short texts to the long one's length would be most of the work."""
    return torch.cat([stock.forward(batch).logits for batch in (EVERY[:-1], EVERY[-1:])])


def assert_same_logits_and_gradients(ours, stock, tolerance=1e-4):
    logits = stock_logits(stock)
    np.testing.assert_allclose(ours.logits(), logits.detach(), rtol=0, atol=1e-4)
    torch.nn.functional.cross_entropy(logits, torch.tensor(LABELS)).backward()
    assert_near(ours.loss_and_gradients(EVERY)[1], stock.gradients(), tolerance)


@pytest.mark.parametrize("name", [BERT, MINILM])
def test_ten_optimizer_steps(name):
    require_hub(name)
    assert_same_ten_steps(*twins(name))


def assert_same_ten_steps(ours, stock):
    start = ours.weights()
    for step in range(10):
        batches = [[step % 6, (step + 2) % 6]]
        rate = 5e-5 * (1 - step / 10)
        assert ours.steps(batches, rate) == pytest.approx(stock.steps(batches, rate), abs=5e-4)
    assert_same_movement(start, ours, stock)
    # Adam turns the rounding of near-zero gradients into whole steps.
    np.testing.assert_allclose(ours.logits(), stock_logits(stock).detach(), atol=1e-3)


@pytest.mark.usefixtures("each_instruction_set")
def test_a_fine_tune_follows_the_linear_schedule_with_a_short_last_batch(tmp_path):
    # The examples are alike, so that the two shuffles do not matter.
    ours, stock = twins(write_bert(tmp_path), ["one text"] * 5, [1] * 5)
    start = ours.weights()
    ours.fine_tune(1e-2, 2, 3)
    stock.optimizer.param_groups[0]["lr"] = 1e-2
    schedule = transformers.get_linear_schedule_with_warmup(stock.optimizer, 0, 4)
    for batch in [[0, 1, 2], [3, 4]] * 2:
        stock.steps([batch])
        schedule.step()
    assert_same_movement(start, ours, stock)


@pytest.mark.parametrize("name", [MINILM, ROBERTA, DISTILBERT_QA])
@pytest.mark.parametrize("pooling", ["mean", "cls"])
def test_sentence_embeddings_follow_the_models_own_files(tmp_path, name, pooling):
    library = pytest.importorskip("sentence_transformers")
    require_hub(name)
    if (name, pooling) != (MINILM, "mean"):
        tokens = library.models.Transformer(name, max_seq_length=20, do_lower_case=True)
        pooled = library.models.Pooling(tokens.get_word_embedding_dimension(), pooling)
        name = str(tmp_path)
        library.SentenceTransformer(modules=[tokens, pooled]).save(name, create_model_card=False)
    texts = [*TEXTS, "long " * 300 + "tail"]
    expected = library.SentenceTransformer(name).encode(texts)
    np.testing.assert_allclose(
        engine.Embedder(engine.open_cpu(1), name, None).embed(texts), expected, atol=1e-4
    )
    (tmp_path / "model.safetensors").unlink(missing_ok=True)


@pytest.mark.parametrize("name", [XLM_R, MULTILINGUAL_MINILM, MPNET, MODERNBERT])
def test_sentence_embeddings_of_further_architectures(name):
    library = pytest.importorskip("sentence_transformers")
    require_hub(name)
    texts = [text.strip() for text in TEXTS]  # As rows are.
    expected = library.SentenceTransformer(name).encode(texts)
    found = engine.Embedder(engine.open_cpu(1), name, None).embed(texts)
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_the_config_can_ask_for_the_first_token(tmp_path):
    name = write_bert(tmp_path)
    batch = transformers.AutoTokenizer.from_pretrained(name)(TEXTS[:1], return_tensors="pt")
    expected = (
        transformers.AutoModel.from_pretrained(name)(**batch).last_hidden_state[:, 0].detach()
    )
    np.testing.assert_allclose(
        engine.Embedder(engine.open_cpu(1), name, False).embed(TEXTS[:1]), expected, atol=1e-5
    )


def logits_of(folder, tensors=None, **config):
    return load(write_bert(folder, tensors, **config)).logits()


def test_old_tensor_names_and_half_precision_load(tmp_path):
    halves = {name: value.astype("f2") for name, value in random_tensors().items()}
    old = {
        "bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): value
        for name, value in halves.items()
    }
    widened = {name: value.astype("f4") for name, value in halves.items()}
    np.testing.assert_array_equal(logits_of(tmp_path, old), logits_of(tmp_path, widened))


def test_any_missing_or_misshapen_tensor_is_an_error(tmp_path):
    whole = random_tensors()
    for name, value in whole.items():
        with pytest.raises(engine.InputError, match=f"tensor {name} is missing"):
            logits_of(tmp_path, {key: kept for key, kept in whole.items() if key != name})
        with pytest.raises(engine.InputError, match=f"tensor {name} has shape"):
            logits_of(tmp_path, whole | {name: value[1:]})


@pytest.mark.parametrize("size", [0, 5, 100, -1])
def test_a_cut_checkpoint_is_an_error(tmp_path, size):
    write_bert(tmp_path)
    file = tmp_path / "model.safetensors"
    file.write_bytes(file.read_bytes()[:size])
    with pytest.raises(engine.InputError, match="download it again"):
        load(tmp_path)


@pytest.mark.parametrize("number", [1e101, 2**32 + 5, 5.5])
def test_a_token_id_that_no_integer_holds_is_an_error(tmp_path, number):
    write_bert(tmp_path)
    file = tmp_path / "tokenizer.json"
    tokenizer = json.loads(file.read_text())
    tokenizer["model"]["vocab"]["a"] = number
    file.write_text(json.dumps(tokenizer))
    with pytest.raises(engine.InputError, match=r"tokenizer.json: found .* a whole number"):
        load(tmp_path)


def test_a_sentence_encoder_with_no_limit_reads_as_far_as_its_positions(tmp_path):
    def embed():
        return engine.Embedder(engine.open_cpu(1), str(tmp_path), None).embed(TEXTS)

    write_bert(tmp_path)
    expected = embed()
    (tmp_path / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": int(1e30)}))
    np.testing.assert_array_equal(embed(), expected)


def test_another_architecture_is_refused_by_name(tmp_path):
    with pytest.raises(engine.InputError, match='model_type is "gpt2".* intfloat/e5-small-v2'):
        logits_of(tmp_path, model_type="gpt2")


@pytest.mark.hardware
def test_bf16_products_stay_near_transformers():
    if not engine.cpu_has_bf16():
        pytest.skip("this CPU has no bf16")
    no_dropout = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    stock = Stock(
        untrained_bert("tiny", **no_dropout), generated_ids(9, 0), [n % 5 for n in range(9)]
    )
    loss = stock.forward(range(9)).loss
    loss.backward()
    ours = stock.copy_to(engine.open_cpu(1, allow_bf16=True)).loss_and_gradients(list(range(9)))
    engine.open_cpu(1)
    assert ours[0] == pytest.approx(loss.item(), abs=1e-3)
    assert_near(ours[1], stock.gradients(), 0.03)
