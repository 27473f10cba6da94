"""Triton kernels for the two halves of a block, forwards and backwards.

Plain PyTorch spends its time writing the hidden layer and the scores to memory. These keep them in registers,
and the backward kernels compute them again. A program serves one group or head (grid axis 1) for many tiles
of 64 tokens and writes that group's share of the result. It adds up weight gradients until its last tile.
"""

import triton
import triton.language as tl

OPERAND = tl.constexpr(tl.bfloat16)  # holds every E4M3 value, and gradients without a loss scale


@triton.jit
def e4m3(x: tl.tensor) -> tl.tensor:
    return x.to(tl.float8e4nv).to(tl.float16).to(OPERAND)


@triton.jit
def unless_saturated(x: tl.tensor, gradient: tl.tensor) -> tl.tensor:
    """A gradient that passed a saturated value would push it outwards for ever."""
    return tl.where(tl.abs(x.to(tl.float32)) < 448.0, gradient, 0.0)


@triton.jit
def matrix(base: tl.tensor, index: tl.tensor, rows: tl.constexpr, columns: tl.constexpr) -> tl.tensor:
    """Pointers to one of a stack of row-major matrices."""
    return base + (index * rows + tl.arange(0, rows)[:, None]) * columns + tl.arange(0, columns)[None, :]


@triton.jit
def load_weights(base: tl.tensor, index: tl.tensor, rows: tl.constexpr, columns: tl.constexpr) -> tl.tensor:
    return tl.load(matrix(base, index, rows, columns)).to(OPERAND)


@triton.jit
def accumulate(pointers: tl.tensor, values: tl.tensor) -> None:
    tl.atomic_add(pointers, values, sem="relaxed")


@triton.jit
def gate(x: tl.tensor) -> tuple[tl.tensor, tl.tensor]:
    """The activation is x times the first result; the second is the activation's slope."""
    c = tl.minimum(tl.maximum(x, -4.0), 4.0)
    factor = c * (229 / 512 - 229 / 4096 * tl.abs(c)) + 229 / 256
    return factor, factor + c * (229 / 512 - 229 / 2048 * tl.abs(c))


@triton.jit(do_not_specialize=["tokens", "round_skip"])
def feed_forward(
    x_map: tl.tensor, expand: tl.tensor, contract: tl.tensor, combine: tl.tensor, gain: tl.tensor,
    y_maps: tl.tensor, tokens: int, round_skip: int, channels: tl.constexpr,
) -> None:  # fmt: skip
    group = tl.program_id(1)
    w1 = load_weights(expand, group, channels, 128)
    w2 = load_weights(contract, group, 128, 32)
    if channels > 32:
        w3 = load_weights(combine, group, 32, channels)
    skip_gain = tl.where(group == 0, tl.load(gain + tl.arange(0, channels)), 0.0)[None, :]
    y_map = y_maps + group * tokens * channels

    for tile in range(tl.program_id(0), tl.cdiv(tokens, 64), tl.num_programs(0)):
        inside = (tile * 64 + tl.arange(0, 64) < tokens)[:, None]
        unrounded = tl.load(matrix(x_map, tile, 64, channels), inside, 0.0)
        x = e4m3(unrounded)
        hidden = tl.dot(x, w1)
        factor, _ = gate(hidden)
        update = tl.dot(e4m3(hidden * factor), w2)
        if channels > 32:
            update = tl.dot(e4m3(update), w3)
        skip = tl.where(round_skip != 0, x.to(tl.float32), unrounded)
        tl.store(matrix(y_map, tile, 64, channels), update + skip * skip_gain, inside)


@triton.jit(do_not_specialize=["tokens", "round_skip"])
def feed_forward_backward(
    x_map: tl.tensor, expand: tl.tensor, contract: tl.tensor, combine: tl.tensor, gain: tl.tensor,
    dy_map: tl.tensor,
    dx_maps: tl.tensor, d_expand: tl.tensor, d_contract: tl.tensor, d_combine: tl.tensor, d_gain: tl.tensor,
    tokens: int, round_skip: int, channels: tl.constexpr,
) -> None:  # fmt: skip
    """The hidden layer is held transposed, [128, token], which is how both weight gradients need it."""
    group = tl.program_id(1)
    w1 = tl.load(tl.trans(matrix(expand, group, channels, 128))).to(OPERAND)
    w2 = load_weights(contract, group, 128, 32)
    if channels > 32:
        w3 = load_weights(combine, group, 32, channels)
    skip_gain = tl.where(group == 0, tl.load(gain + tl.arange(0, channels)), 0.0)[None, :]
    dx_map = dx_maps + group * tokens * channels
    dw1 = tl.zeros((128, channels), tl.float32)
    dw2 = tl.zeros((128, 32), tl.float32)
    dw3 = tl.zeros((32, channels), tl.float32)
    d_skip_gain = tl.zeros((64, channels), tl.float32)

    for tile in range(tl.program_id(0), tl.cdiv(tokens, 64), tl.num_programs(0)):
        inside = (tile * 64 + tl.arange(0, 64) < tokens)[:, None]
        unrounded = tl.load(matrix(x_map, tile, 64, channels), inside, 0.0)
        dy = tl.load(matrix(dy_map, tile, 64, channels), inside, 0.0)
        x = e4m3(unrounded)
        d_skip_gain += dy * tl.where(round_skip != 0, x.to(tl.float32), unrounded)
        hidden = tl.dot(w1, tl.trans(x))
        factor, slope = gate(hidden)
        activated = e4m3(hidden * factor)
        if channels > 32:
            dw3 += tl.dot(tl.trans(e4m3(tl.dot(tl.trans(activated), w2))), dy.to(OPERAND))
            d_update = tl.dot(dy.to(OPERAND), tl.trans(w3)).to(OPERAND)
        else:
            d_update = dy.to(OPERAND)
        dw2 += tl.dot(activated, d_update)
        d_hidden = unless_saturated(activated, tl.dot(w2, tl.trans(d_update)) * slope).to(OPERAND)
        dw1 += tl.dot(d_hidden, x)
        dx = tl.dot(tl.trans(d_hidden), w1) + dy * skip_gain
        tl.store(matrix(dx_map, tile, 64, channels), unless_saturated(unrounded, dx), inside)

    accumulate(tl.trans(matrix(d_expand, group, channels, 128)), dw1)
    accumulate(matrix(d_contract, group, 128, 32), dw2)
    if channels > 32:
        accumulate(matrix(d_combine, group, 32, channels), dw3)
    if group == 0:
        accumulate(d_gain + tl.arange(0, channels), tl.sum(d_skip_gain, 0))


@triton.jit
def locate_window(
    window: tl.tensor, height: int, width: int, left: int, top: int, channels: tl.constexpr
) -> tuple[tl.tensor, tl.tensor]:
    """Offsets of a window's values in a batch of maps, and which of its tokens exist."""
    columns, rows = tl.cdiv(width + left, 8), tl.cdiv(height + top, 8)
    x = window % columns * 8 - left + tl.arange(0, 64) % 8
    y = window // columns % rows * 8 - top + tl.arange(0, 64) // 8
    token = (window // (columns * rows) * height + y) * width + x
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    return token[:, None] * channels + tl.arange(0, channels)[None, :], inside[:, None]


@triton.jit
def unit_length(x: tl.tensor) -> tuple[tl.tensor, tl.tensor]:
    scale = tl.rsqrt(tl.sum(x * x, 1) + 1e-12)[:, None]
    return x * scale, scale


@triton.jit
def softmax(scores: tl.tensor) -> tuple[tl.tensor, tl.tensor]:
    """Each key's share, and whether its score is between the exponential's clamps."""
    t = scores * (23 / 512) + 333 / 256
    clamped = tl.minimum(tl.maximum(t, 1 + 32 / 1024), 1 + 583 / 1024)
    bits = (clamped.to(tl.float16).to(tl.int16, bitcast=True) - 0x3C00) << 5
    exponentials = bits.to(tl.int16).to(tl.float16, bitcast=True).to(tl.float32)
    return exponentials * (1 / tl.sum(exponentials, 1))[:, None], t == clamped


@triton.jit(do_not_specialize=["windows", "batch", "height", "width", "left", "top"])
def attention(
    y_map: tl.tensor, qkv: tl.tensor, bias: tl.tensor, tau: tl.tensor, output: tl.tensor, gain: tl.tensor,
    raw_maps: tl.tensor,
    windows: int, batch: int, height: int, width: int, left: int, top: int, channels: tl.constexpr,
) -> None:  # fmt: skip
    head = tl.program_id(1)
    wq = load_weights(qkv, 3 * head, channels, 32)
    wk = load_weights(qkv, 3 * head + 1, channels, 32)
    wv = load_weights(qkv, 3 * head + 2, channels, 32)
    wo = load_weights(output, head, 32, channels)
    biases = tl.load(matrix(bias, head, 64, 64))
    temperature = tl.load(tau + head)
    skip_gain = tl.where(head == 0, tl.load(gain + tl.arange(0, channels)), 0.0)[None, :]
    raw_map = raw_maps + head * batch * height * width * channels

    for window in range(tl.program_id(0), windows, tl.num_programs(0)):
        offsets, inside = locate_window(window, height, width, left, top, channels)
        skip = tl.load(y_map + offsets, inside, 0.0)
        y = e4m3(skip)
        if channels > 32:
            skip = y.to(tl.float32)
        query, _query_scale = unit_length(tl.dot(y, wq))
        key, _key_scale = unit_length(tl.dot(y, wk))
        shares, _live = softmax(tl.dot(e4m3(query * temperature), tl.trans(e4m3(key))) + biases)
        attended = e4m3(tl.dot(e4m3(shares), e4m3(tl.dot(y, wv))))
        tl.store(raw_map + offsets, tl.dot(attended, wo) + skip * skip_gain, inside)


@triton.jit(do_not_specialize=["windows", "batch", "height", "width", "left", "top"])
def attention_backward(
    y_map: tl.tensor, qkv: tl.tensor, bias: tl.tensor, tau: tl.tensor, output: tl.tensor, gain: tl.tensor,
    d_raw_map: tl.tensor,
    dy_maps: tl.tensor, d_qkv: tl.tensor, d_bias: tl.tensor, d_tau: tl.tensor, d_output: tl.tensor,
    d_gain: tl.tensor,
    windows: int, batch: int, height: int, width: int, left: int, top: int, channels: tl.constexpr,
) -> None:  # fmt: skip
    head = tl.program_id(1)
    wq = load_weights(qkv, 3 * head, channels, 32)
    wk = load_weights(qkv, 3 * head + 1, channels, 32)
    wv = load_weights(qkv, 3 * head + 2, channels, 32)
    wo = load_weights(output, head, 32, channels)
    biases = tl.load(matrix(bias, head, 64, 64)).to(tl.float16)
    temperature = tl.load(tau + head)
    skip_gain = tl.where(head == 0, tl.load(gain + tl.arange(0, channels)), 0.0)[None, :]
    dy_map = dy_maps + head * batch * height * width * channels
    dwq = tl.zeros((channels, 32), tl.float32)
    dwk = tl.zeros((channels, 32), tl.float32)
    dwv = tl.zeros((channels, 32), tl.float32)
    dwo = tl.zeros((32, channels), tl.float32)
    d_biases = tl.zeros((64, 64), tl.float32)
    d_temperature = tl.zeros((64,), tl.float32)
    d_skip_gain = tl.zeros((channels,), tl.float32)

    for window in range(tl.program_id(0), windows, tl.num_programs(0)):
        offsets, inside = locate_window(window, height, width, left, top, channels)
        skip = tl.load(y_map + offsets, inside, 0.0)
        d_raw = tl.load(d_raw_map + offsets, inside, 0.0)
        y = e4m3(skip)
        if channels > 32:
            skip = y.to(tl.float32)
        d_skip_gain += tl.sum(d_raw * skip, 0)

        unit_query, query_scale = unit_length(tl.dot(y, wq))
        unit_key, key_scale = unit_length(tl.dot(y, wk))
        query, key, value = e4m3(unit_query * temperature), e4m3(unit_key), e4m3(tl.dot(y, wv))
        shares, live = softmax(tl.dot(query, tl.trans(key)) + biases.to(tl.float32))
        rounded_shares = e4m3(shares)
        dwo += tl.dot(tl.trans(e4m3(tl.dot(rounded_shares, value))), d_raw.to(OPERAND))

        d_attended = tl.dot(d_raw.to(OPERAND), tl.trans(wo)).to(OPERAND)
        d_value = unless_saturated(value, tl.dot(tl.trans(rounded_shares), d_attended)).to(OPERAND)
        dwv += tl.dot(tl.trans(y), d_value)
        d_shares = tl.dot(d_attended, tl.trans(value))
        d_scores = tl.where(live, shares * (d_shares - tl.sum(d_shares * shares, 1)[:, None]), 0.0)
        d_biases += d_scores

        d_query = tl.dot(d_scores.to(OPERAND), key)
        along_query = tl.sum(d_query * unit_query, 1)
        d_temperature += along_query
        d_query = ((d_query - unit_query * along_query[:, None]) * (query_scale * temperature)).to(OPERAND)
        dwq += tl.dot(tl.trans(y), d_query)
        d_key = tl.dot(tl.trans(d_scores.to(OPERAND)), query)
        d_key = ((d_key - unit_key * tl.sum(d_key * unit_key, 1)[:, None]) * key_scale).to(OPERAND)
        dwk += tl.dot(tl.trans(y), d_key)

        dy = tl.dot(d_value, tl.trans(wv)) + tl.dot(d_query, tl.trans(wq)) + tl.dot(d_key, tl.trans(wk))
        tl.store(dy_map + offsets, unless_saturated(y, dy + d_raw * skip_gain), inside)

    accumulate(matrix(d_qkv, 3 * head, channels, 32), dwq)
    accumulate(matrix(d_qkv, 3 * head + 1, channels, 32), dwk)
    accumulate(matrix(d_qkv, 3 * head + 2, channels, 32), dwv)
    accumulate(matrix(d_output, head, 32, channels), dwo)
    accumulate(matrix(d_bias, head, 64, 64), d_biases)
    accumulate(d_tau + head, tl.sum(d_temperature, 0))
    if head == 0:
        accumulate(d_gain + tl.arange(0, channels), d_skip_gain)
