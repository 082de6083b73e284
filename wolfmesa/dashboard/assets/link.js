// The line to Python. One request is under way at a time, and only changed parts come back.

function unpack({ json, first }, buffers) {
  const types = {
    float32: Float32Array, float64: Float64Array,
    int32: Int32Array, uint32: Uint32Array, uint8: Uint8Array,
  };
  return JSON.parse(json, (_, value) => {
    if (value?.$array === undefined) return value;
    const bytes = buffers[first + value.$array];
    const start = bytes.byteOffset ?? 0;
    return new types[value.type]((bytes.buffer ?? bytes).slice(start, start + bytes.byteLength));
  });
}

export function connect(model, onParts) {
  const held = {}, waiting = [], name = Math.random().toString(36).slice(2);
  let current = null, count = 0;

  function sendNext() {
    if (current || !waiting.length) return;
    current = waiting.shift();
    model.send({ id: current.id, action: current.action, argument: current.argument, held });
  }

  function receive(reply, buffers) {
    if (reply.id !== current?.id) return; // It is for another output of the same widget.
    const { done } = current, parts = {};
    for (const [part, packed] of Object.entries(reply.parts)) {
      parts[part] = unpack(packed, buffers);
      if (part !== "csv") held[part] = packed.digest;
    }
    current = null;
    sendNext();
    onParts(parts);
    done.forEach((resolve) => resolve(parts));
  }

  model.on("msg:custom", receive);
  return {
    /** A request replaces the last one waiting if they share a `topic`, as a slider's do. */
    ask: (action, argument = null, topic = null) => new Promise((resolve) => {
      const done = topic && waiting.at(-1)?.topic === topic ? waiting.pop().done : [];
      waiting.push({ id: `${name}-${++count}`, action, argument, topic, done: [...done, resolve] });
      sendNext();
    }),
    close: () => model.off("msg:custom", receive),
  };
}
