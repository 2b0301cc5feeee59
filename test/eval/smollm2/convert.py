"""Download a SmolLM2 model and write it as a 16-bit GGUF file with the chat template beside this script.

Usage: python convert.py HuggingFaceTB/SmolLM2-1.7B-Instruct smollm2-f16.gguf
Needs: pip install gguf huggingface_hub ml_dtypes safetensors
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 (teaches numpy the weights' bfloat16)
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file


def interleave_rotary_halves(weight, heads):
    """Transformers keeps each head's rotary pairs in two halves; llama.cpp wants them side by side."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)


repository, target = sys.argv[1:]
folder = Path(snapshot_download(repository, allow_patterns=["config.json", "*token*.json", "model.safetensors"]))
config = json.loads((folder / "config.json").read_bytes())
tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}

writer = gguf.GGUFWriter(target, "llama")
writer.add_name(repository)
writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
writer.add_block_count(config["num_hidden_layers"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads["attn_q"])
writer.add_head_count_kv(heads["attn_k"])
writer.add_rope_freq_base(config["rope_theta"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

vocabulary = tokenizer["model"]["vocab"]
tokens = sorted(vocabulary, key=vocabulary.get)
special = {token["content"] for token in tokenizer["added_tokens"]}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
writer.add_token_merges(tokenizer["model"]["merges"])
writer.add_bos_token_id(config["bos_token_id"])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_add_bos_token(False)
writer.add_chat_template(Path(__file__).with_name("template.jinja").read_text())

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for source, weight in load_file(folder / "model.safetensors").items():
    name = names.get_name(source, try_suffixes=[".weight"])
    kind = name.split(".")[-2]
    if kind in heads:
        weight = interleave_rotary_halves(weight, heads[kind])
    writer.add_tensor(name, weight.astype("float32" if weight.ndim == 1 else "float16"))

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
