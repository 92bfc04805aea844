import { useMutation } from "@tanstack/react-query";
import { queries, request } from "./api/client";
import { storedKey, storeKey } from "./api/key";
import { STATUS } from "./api/status";
import icon from "./icon.svg";
import { Failure } from "./parts/states";

export function SignIn() {
  const signIn = useMutation({
    mutationFn: async (form: FormData) => {
      const key = String(form.get("key"))
        .trim()
        .replace(/^Bearer\s+/i, "");
      if (!/^[!-~]+$/.test(key)) throw new Error("A key has no spaces or accents. Paste it again.");
      await request(STATUS, {}, { key });
      storeKey(key, form.has("lasting"));
      await queries.resetQueries();
    },
  });
  return (
    <main className="sign-in">
      <title>Sign in · Throughline</title>
      <form
        className="card"
        onSubmit={(event) => {
          event.preventDefault();
          signIn.mutate(new FormData(event.currentTarget));
        }}
      >
        <img src={icon} alt="" width={40} height={40} />
        <h1>Sign in to Throughline</h1>
        <p className="muted">
          {storedKey() && "Your key is no longer accepted. "}
          An operator makes a key with <code>throughline keys create</code>.
        </p>
        <label className="field">
          API key or token
          <input name="key" type="password" required autoComplete="current-password" ref={(input) => input?.focus()} />
        </label>
        <label className="check">
          <input name="lasting" type="checkbox" /> Stay signed in on this device
        </label>
        {signIn.error && <Failure error={signIn.error} />}
        <button type="submit" className="primary" disabled={signIn.isPending}>
          Sign in
        </button>
      </form>
    </main>
  );
}
