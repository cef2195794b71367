type Parts = Record<string, unknown>;

/** An equal value, which is made of the model's parts wherever the two agree. Neither is changed. */
export function withPartsOf<T>(model: unknown, value: T): T {
  if (model === value) return model as T;
  if (typeof model !== "object" || typeof value !== "object" || !model || !value) return value;
  if (Array.isArray(model) !== Array.isArray(value)) return value;
  const [keys, modelKeys] = [Object.keys(value), Object.keys(model)];
  const copy = (Array.isArray(value) ? value.slice() : { ...value }) as Parts;
  let isSame = keys.length === modelKeys.length;
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index] as string;
    const part = (model as Parts)[key];
    copy[key] = withPartsOf(part, copy[key]);
    isSame &&= key === modelKeys[index] && copy[key] === part;
  }
  return (isSame ? model : copy) as T;
}
