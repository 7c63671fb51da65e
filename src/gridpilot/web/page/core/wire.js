// Messages as bytes, and back. web/wire.py is the other end, and describes the format.
const TYPES = {
  uint8: Uint8Array,
  int8: Int8Array,
  uint16: Uint16Array,
  int16: Int16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};

const padded = (length) => Math.ceil(length / 8) * 8;

export function encode(message) {
  const arrays = [];
  let size = 0;
  const text = JSON.stringify(message, (_, given) => {
    const value = given instanceof ArrayBuffer ? new Uint8Array(given) : given;
    if (!ArrayBuffer.isView(value)) return value;
    const type = Object.keys(TYPES).find((name) => value instanceof TYPES[name]);
    const offset = size;
    arrays.push([new Uint8Array(value.buffer, value.byteOffset, value.byteLength), offset]);
    size += padded(value.byteLength);
    return { $array: [type, offset, value.length] };
  });
  if (!arrays.length) return text;
  const head = new TextEncoder().encode(text);
  const first = padded(4 + head.length);
  const bytes = new Uint8Array(first + size).fill(" ".charCodeAt(0), 0, first);
  new DataView(bytes.buffer).setUint32(0, first - 4, true);
  bytes.set(head, 4);
  for (const [array, offset] of arrays) bytes.set(array, first + offset);
  return bytes;
}

export function decode(data) {
  if (typeof data === "string") return JSON.parse(data);
  const length = new DataView(data).getUint32(0, true);
  const text = new TextDecoder().decode(new Uint8Array(data, 4, length));
  return JSON.parse(text, (_, value) => {
    if (!value?.$array) return value;
    const [type, offset, count] = value.$array;
    return new TYPES[type](data, 4 + length + offset, count);
  });
}
