"""Downloads SmolLM2-135M-Instruct and writes it as one GGUF file for llama.cpp: `small_model.py FILE`.

It runs in the environment that install-real-model.sh makes. The model answers in words, and calls no tools.
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  (lets numpy read bfloat16)
import numpy as np
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def add_architecture(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_tokenizer(writer, config, tokenizer):
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    words = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(words)
    writer.add_token_types([gguf.TokenType.CONTROL if word in special else gguf.TokenType.NORMAL for word in words])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def add_weights(writer, config, weights):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, stored in weights.items():
        tensor = stored.astype(np.float32)  # a build without newer instructions is far slower with 16 bits
        if heads := rotated.get(name.split(".")[-2]):  # llama.cpp pairs neighbouring rows, the hub's layout two halves
            tensor = tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), tensor)


def main(target):
    folder = Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]))

    def read(name):
        return json.loads((folder / f"{name}.json").read_bytes())

    writer, config = gguf.GGUFWriter(target, "llama"), read("config")
    add_architecture(writer, config)
    add_tokenizer(writer, config, read("tokenizer"))
    writer.add_chat_template(read("tokenizer_config")["chat_template"])
    add_weights(writer, config, load_file(folder / "model.safetensors"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(sys.argv[1])
