"""Write SmolLM3 or Granite 3.3 as a 16-bit GGUF file, with its chat template from beside this script.

Usage: python convert.py HuggingFaceTB/SmolLM3-3B f16.gguf
The first argument is a repository to download, or a folder that holds one.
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
folder = Path(repository)
if not folder.is_dir():
    folder = Path(snapshot_download(repository, allow_patterns=["config.json", "tokenizer.json", "*.safetensors"]))
config = json.loads((folder / "config.json").read_bytes())
tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}

family = config["model_type"]
writer = gguf.GGUFWriter(target, family)
writer.add_name(repository)
if family == "granite":
    writer.add_attention_scale(config["attention_multiplier"])
    writer.add_embedding_scale(config["embedding_multiplier"])
    writer.add_residual_scale(config["residual_multiplier"])
    writer.add_logit_scale(config["logits_scaling"])
writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
writer.add_block_count(config["num_hidden_layers"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads["attn_q"])
writer.add_head_count_kv(heads["attn_k"])
writer.add_rope_freq_base(config["rope_theta"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
for added in tokenizer["added_tokens"]:
    # The server hides control tokens, and has to see <tool_call> to find a call.
    tokens[added["id"]] = (added["content"], gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED)
texts, types = zip(*(tokens[number] for number in range(len(tokens))))
writer.add_tokenizer_model("gpt2")
# llama.cpp's name for the way that the tokenizer splits words
writer.add_tokenizer_pre({"smollm3": "smaug-bpe", "granite": "refact"}[family])
writer.add_token_list(texts)
writer.add_token_types(types)
writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]])
writer.add_bos_token_id(config["bos_token_id"])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_add_bos_token(False)
writer.add_chat_template(Path(__file__).with_name(f"{family}.jinja").read_text())

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH[family.upper()], config["num_hidden_layers"])
for shard in sorted(folder.glob("*.safetensors")):
    for source, weight in load_file(shard).items():
        name = names.get_name(source, try_suffixes=[".weight"])
        kind = name.split(".")[-2]
        if kind in heads:
            weight = interleave_rotary_halves(weight, heads[kind])
        writer.add_tensor(name, weight.astype("float32" if weight.ndim == 1 else "float16"))

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
