"""Small models of three families, as a script: torch_models.py MODEL DTYPE."""

import sys

import torch
from torch import nn
from torch.nn import functional


class Residual(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(
            nn.Conv2d(3, 8, 7, 2, 3, bias=False),
            nn.BatchNorm2d(8),
            nn.ReLU(True),
            nn.MaxPool2d(3, 2, 1),
        )
        self.convs = nn.ModuleList(nn.Conv2d(8, 8, 3, padding=1, bias=False) for _ in range(3))
        self.norms = nn.ModuleList(nn.BatchNorm2d(8) for _ in range(3))
        self.head = nn.Linear(8, 5)

    def forward(self, x):
        x = self.stem(x)
        for conv, norm in zip(self.convs, self.norms, strict=True):
            x = (norm(conv(x)) + x).relu()
        return self.head(functional.adaptive_avg_pool2d(x, 1).flatten(1))


class Block(nn.Module):
    """GPT-2's, or Llama's with RMS norm, rotary embedding, grouped heads and SwiGLU."""

    def __init__(self, is_llama):
        super().__init__()
        self.is_llama = is_llama
        self.norms = nn.ModuleList((nn.RMSNorm if is_llama else nn.LayerNorm)(32) for _ in range(2))
        self.qkv, self.out = nn.Linear(32, 64 if is_llama else 96), nn.Linear(32, 32)
        self.up, self.down = nn.Linear(32, 96 if is_llama else 48), nn.Linear(48, 32)

    def forward(self, x, cos, sin):
        heads = self.qkv(self.norms[0](x)).unflatten(-1, (-1, 8)).transpose(1, 2)
        q, k, v = heads.split([4, 2, 2] if self.is_llama else 4, 1)
        if self.is_llama:
            q, k = (t * cos + torch.cat([-t[..., 4:], t[..., :4]], -1) * sin for t in (q, k))
        mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True)
        x = x + self.out(mixed.transpose(1, 2).flatten(2))
        up = self.up(self.norms[1](x))
        if self.is_llama:
            return x + self.down(functional.silu(up[..., :48]) * up[..., 48:])
        return x + self.down(functional.gelu(up, approximate="tanh"))


class Decoder(nn.Module):
    def __init__(self, is_llama):
        super().__init__()
        self.table, self.head = nn.Embedding(50, 32), nn.Linear(32, 50, bias=False)
        self.blocks = nn.ModuleList(Block(is_llama) for _ in range(2))

    def forward(self, tokens):
        x, cos, sin = self.table(tokens), None, None
        if self.blocks[0].is_llama:
            angles = torch.outer(torch.arange(tokens.size(1)), 100 ** -torch.linspace(0, 1, 4))
            cos, sin = (t.repeat(1, 2).to(x.dtype) for t in (angles.cos(), angles.sin()))
        for block in self.blocks:
            x = block(x, cos, sin)
        return self.head(x)


def train_one_step(name, dtype):
    torch.manual_seed(0)
    if name == "resnet":
        model, x = Residual(), torch.randn(2, 3, 20, 20, dtype=dtype)
    else:
        model, x = Decoder(is_llama=name == "llama"), torch.randint(50, (2, 9))
    logits = model.to(dtype)(x).flatten(0, -2)
    functional.cross_entropy(logits.float(), torch.arange(len(logits)) % 5).backward()


if __name__ == "__main__":
    train_one_step(sys.argv[1], getattr(torch, sys.argv[2]))
