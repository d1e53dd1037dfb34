"""Hugging Face encoders, loaded by name or from a folder."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, cast

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForMaskedLM,
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    BertConfig,
    PreTrainedConfig,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)
from transformers.initialization import no_init_weights
from transformers.models.auto.tokenization_auto import get_tokenizer_config
from transformers.utils import SAFE_WEIGHTS_NAME
from transformers.utils import logging as transformers_logging

from spanlore.backends.torch import packing, sublayers
from spanlore.backends.torch.frozen import FrozenLayers
from spanlore.backends.torch.half import use_bfloat16
from spanlore.backends.torch.hardware import best_device, wants_bfloat16
from spanlore.core.errors import SpanloreError
from spanlore.text.subwords import SubwordTokenizer

_HEAD_WEIGHT = re.compile(r"lm_head\.|cls\.predictions\.|vocab_transform\.|head\.dense")
_GENERATIVE = ("bart", "mbart", "t5", "mt5")


class Encoder(nn.Module):
    """With `generative`, a BART or T5 model: an encoder with its decoder."""

    def __init__(self, name: str, generative: bool = False) -> None:
        super().__init__()
        self.tokenizer = load_tokenizer(name)
        config = _config(name)
        if generative and config.model_type not in _GENERATIVE:
            raise SpanloreError(
                f"{name!r} is not a BART or T5 model. Choose one, such as facebook/bart-base."
            )
        if config.is_encoder_decoder and not generative:
            raise SpanloreError(f"{name!r} is an encoder-decoder. Choose an encoder, or --method template.")
        with loading(name):
            self.model, report = _weights(name, config, generative)
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise SpanloreError(f"the encoder {name!r} lacks the weights of {missing[0]}. Download it again.")
        if getattr(self.model, "pooler", None) is not None:
            self.model.pooler = None
        self.packs = config.model_type in packing.FAMILIES
        if self.packs:
            with quiet():
                self.model.set_attn_implementation(packing.ATTENTION)
        self.width: int = self.model.config.hidden_size
        # The RoBERTa family spends two positions on padding.
        self.positions: int = getattr(self.model.config, "max_position_embeddings", 514) - 2
        self._head_source = name if any(map(_HEAD_WEIGHT.match, report["unexpected_keys"])) else None
        self._frozen: FrozenLayers | None = None

    @property
    def depth(self) -> int:
        return int(self.model.config.num_hidden_layers)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @property
    def subword_tokenizer(self) -> SubwordTokenizer:
        return subword_tokenizer(self.tokenizer)

    @property
    def marker(self) -> int | None:
        """Markers start as the mask subword, which has learnt to gather what stands around its position."""
        return self.tokenizer.mask_token_id if self.packs else None

    @property
    def can_be_pruned(self) -> bool:
        return self.model.config.model_type in sublayers.FAMILIES

    @property
    def needs_cases(self) -> bool:
        return self.packs and self.tokenizer.tokenize("The") == self.tokenizer.tokenize("the")

    @property
    def has_lm_head(self) -> bool:
        """Whether it was pre-trained as a masked language model, and came with that head."""
        return self.marker is not None and self._head_source is not None

    @cached_property
    def lm_head(self) -> tuple[nn.Module, nn.Module]:
        """The dense layer and the norm that come before the head's vocabulary."""
        with loading(str(self._head_source)):
            whole = AutoModelForMaskedLM.from_pretrained(
                self._head_source, config=_config(str(self._head_source))
            )
        parts = [
            part for child in whole.children() if child is not whole.base_model for part in child.modules()
        ]
        return next(p for p in parts if isinstance(p, nn.Linear)), next(
            p for p in parts if isinstance(p, nn.LayerNorm)
        )

    def pad(self, rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        """Subword ids and their mask, both [rows, subwords]."""
        ids = padded(rows, self.tokenizer.pad_token_id or 0, self.device)
        lengths = torch.tensor([len(row) for row in rows], device=self.device)
        return ids, torch.arange(ids.shape[1], device=self.device) < lengths[:, None]

    def set_precision(self, precision: str) -> None:
        """For extraction. Padding would make bfloat16 results depend on batch mates, so it needs packing."""
        possible = self.packs or self.model.config.is_encoder_decoder  # which then reads windows singly
        use_bfloat16(self.model, possible and wants_bfloat16(precision, best_device()))

    def forward(self, rows: Sequence[Sequence[int]]) -> Tensor:
        """Subword ids -> [rows, subwords, width]"""
        if self.packs:
            return (self._frozen or self._packed_rows)(rows)
        ids, mask = self.pad(rows)
        vectors: Tensor = self.model(input_ids=ids, attention_mask=mask).last_hidden_state
        return vectors

    @contextmanager
    def remembering(self, lowest: int) -> Iterator[None]:
        """While the `lowest` layers and the word table do not learn, they read each input once."""
        before = self._frozen
        if self.packs and 0 < lowest < self.depth and before is None:
            self._frozen = FrozenLayers(self.model, self._stack, lowest, self._packed_rows)
        try:
            yield
        finally:
            self._frozen = before

    def _packed_rows(self, rows: Sequence[Sequence[int]]) -> Tensor:
        ids = torch.tensor(list(chain(*rows)), device=self.device)
        return self.packed(self.model.get_input_embeddings()(ids), [[len(row)] for row in rows])

    def packed(self, embedded: Tensor, lengths: Sequence[Sequence[int]], one_way: bool = False) -> Tensor:
        """[subwords, width], with the block lengths of each example -> [examples, subwords, width]"""
        plan = packing.Packing.of(lengths, one_way, self.device)
        positions = self.first_position + plan.positions
        output = self.model(inputs_embeds=embedded[None], position_ids=positions[None], packing=plan)
        return plan.by_example(output.last_hidden_state[0].float())

    @property
    def first_position(self) -> int:
        """Not 0 in the RoBERTa family."""
        return int(getattr(self.model.embeddings, "padding_idx", -1)) + 1

    def copy(self) -> "Encoder":
        return deepcopy(self)

    @property
    def _stack(self) -> str:
        """The name of the list of layers, or "" in an encoder that has one layer's weights for all."""
        stacks = (
            (name, part) for name, part in self.model.named_modules() if isinstance(part, nn.ModuleList)
        )
        return next((name for name, stack in stacks if len(stack) == self.depth), "")

    def keep_lowest(self, count: int) -> None:
        config = self.model.config
        if self._stack:
            del cast(nn.ModuleList, self.model.get_submodule(self._stack))[count:]
        config.num_hidden_layers = count
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[:count]

    def plain(self) -> "Encoder":
        """A copy with padding, the library's own attention and float32."""
        twin = self.copy()
        twin.set_precision("float32")
        if twin.packs:
            twin.packs = False
            with quiet():
                twin.model.set_attn_implementation("sdpa")
        return twin

    def fingerprint(self) -> str:
        """Of the weights and the vocabulary: the same under any name, and different after any training."""
        digest = hashlib.sha256(ascii(sorted(self.tokenizer.get_vocab().items())).encode())
        for _, weight in sorted(self.model.named_parameters()):
            digest.update(weight.detach().cpu().contiguous().numpy().data)
        return digest.hexdigest()[:16]

    def save(self, folder: Path) -> None:
        with quiet():
            # A pruned encoder is read back under the names that its modules have.
            is_pruned = hasattr(self.model.config, sublayers.SIZES)
            self.model.save_pretrained(folder, save_original_format=not is_pruned)
            self.tokenizer.save_pretrained(folder)


def _weights(name: str, config: PreTrainedConfig, generative: bool) -> tuple[PreTrainedModel, dict[str, Any]]:
    """The model, and the names of its missing and its unused weights."""
    if not hasattr(config, sublayers.SIZES):
        loader = AutoModelForSeq2SeqLM if generative else AutoModel
        model, report = loader.from_pretrained(
            name, config=config, dtype=torch.float32, output_loading_info=True
        )
        return model, report
    with no_init_weights():
        model = AutoModel.from_config(config, dtype=torch.float32)
    sublayers.shrink_to_stored_sizes(model)
    keys = model.load_state_dict(load_file(Path(name) / SAFE_WEIGHTS_NAME), strict=False)
    return model.eval(), keys._asdict()


def padded(rows: Sequence[Sequence[int]], filler: int, device: torch.device) -> Tensor:
    longest = max(map(len, rows))
    return torch.tensor([[*row, *[filler] * (longest - len(row))] for row in rows], device=device)


def subword_tokenizer(tokenizer: PreTrainedTokenizerBase) -> SubwordTokenizer:
    return SubwordTokenizer(Tokenizer.from_str(tokenizer.backend_tokenizer.to_str()))


def load_tokenizer(name: str) -> PreTrainedTokenizerBase:
    config = _config(name)
    with loading(name):
        opened = partial(AutoTokenizer.from_pretrained, name, config=config, trust_remote_code=False)
        tokenizer = opened()
        # Without a word on it, BERT's tokenizer lowers everything: even for cased SciBERT and BioBERT.
        if getattr(tokenizer, "do_lower_case", False) and "do_lower_case" not in get_tokenizer_config(name):
            subwords = tokenizer.get_vocab()
            is_cased = (
                sum(subword.isalpha() and not subword.islower() and subword.isascii() for subword in subwords)
                > len(subwords) / 50
            )
            tokenizer = opened(do_lower_case=False) if is_cased else tokenizer
    if not hasattr(tokenizer, "backend_tokenizer") or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise SpanloreError(f"{name!r} has no fast tokenizer. Choose an encoder that has a tokenizer.json.")
    return tokenizer


def _config(name: str) -> PreTrainedConfig:
    """The first BERT models name no `model_type`."""
    with loading(name):
        stored, _ = PreTrainedConfig.get_config_dict(name)
        if "model_type" not in stored and "type_vocab_size" in stored:
            return BertConfig.from_dict(stored)
        config: PreTrainedConfig = AutoConfig.from_pretrained(name, trust_remote_code=False)
        return config


@contextmanager
def loading(name: str) -> Iterator[None]:
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")  # or weights in .bin are downloaded twice
    try:
        with quiet():
            yield
    except Exception as error:  # the hub client, the tokenizer and safetensors each have their own kinds
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        advice = (
            "The folder needs a config.json, weights and a tokenizer."
            if Path(name).is_dir()
            else "Check the name and the network; without a network, pass a folder that holds the encoder."
        )
        raise SpanloreError(f"cannot load the encoder {name!r}. {advice} ({cause})") from error


@contextmanager
def quiet() -> Iterator[None]:
    """transformers reports every unused pre-training head, which is no news to our users."""
    verbosity, bars = transformers_logging.get_verbosity(), transformers_logging.is_progress_bar_enabled()
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers_logging.set_verbosity(verbosity)
        if bars:
            transformers_logging.enable_progress_bar()
