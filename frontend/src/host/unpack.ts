// Reads what ensy_core.base.packing.pack wrote. Arrays arrive flat, in row order.
const KINDS = {
  F32: Float32Array,
  F64: Float64Array,
  I8: Int8Array,
  U8: Uint8Array,
  BOOL: Uint8Array,
  I16: Int16Array,
  U16: Uint16Array,
  I32: Int32Array,
  U32: Uint32Array,
};
const ARRAY = "\0array";

interface Entry {
  dtype: keyof typeof KINDS | "I64";
  data_offsets: [number, number];
}

const headerSize = (bytes: Uint8Array) => new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);

/** All but the arrays' numbers. */
export const headerOf = (bytes: Uint8Array) =>
  new TextDecoder().decode(bytes.subarray(8, 8 + headerSize(bytes)));

export function unpack<T>(bytes: Uint8Array): T {
  const [size, header] = [headerSize(bytes), JSON.parse(headerOf(bytes))];
  const read = ({ dtype, data_offsets: [start, end] }: Entry) => {
    const buffer = new Uint8Array(bytes.subarray(8 + size + start, 8 + size + end)).buffer; // an aligned copy
    return dtype === "I64" ? Float64Array.from(new BigInt64Array(buffer), Number) : new KINDS[dtype](buffer);
  };
  return JSON.parse(header.__metadata__.tree, (_, node) =>
    typeof node === "object" && node && ARRAY in node ? read(header[node[ARRAY]]) : node,
  );
}
