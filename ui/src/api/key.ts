// The credential, which the UI and GraphiQL share.

const NAME = "throughline.key";

export const storedKey = () => sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME);

export function storeKey(key: string | null, lasting = false) {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(NAME);
  if (key) (lasting ? localStorage : sessionStorage).setItem(NAME, key);
}

export const authorization = (key = storedKey()): Record<string, string> =>
  key ? { Authorization: `Bearer ${key}` } : {};
