/** The page's only script. It runs in the browser, from its own source text, so it can use nothing outside itself. */
export function keepFresh(): void {
  const REFRESH_MS = 3000;
  /** One lost answer is no news. */
  const STALE_MS = 8000;
  let answeredAt = Date.now();
  let title = document.title;

  const refresh = async () => {
    try {
      const response = await fetch(location.href, { signal: AbortSignal.timeout(STALE_MS) });
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const [shown, fresh] = [document, page].map((root) => root.querySelector("main"));
      if (!response.ok || !fresh) return;
      shown?.replaceWith(fresh);
      answeredAt = Date.now();
      title = page.title;
    } catch {
      // The page's age shows it.
    } finally {
      setTimeout(refresh, REFRESH_MS);
    }
  };

  const showAge = () => {
    const seconds = Math.round((Date.now() - answeredAt) / 1000);
    const age = seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
    const isStale = seconds * 1000 > STALE_MS;
    document.body.classList.toggle("stale", isStale);
    document.title = isStale ? "No answer from the gateway" : title;
    (document.getElementById("age") as HTMLElement).textContent = isStale
      ? `No answer from the gateway for ${age}. This page is out of date, and engines may be unwatched.`
      : `Updated ${age} ago.`;
  };

  setTimeout(refresh, REFRESH_MS);
  setInterval(showAge, 1000);
  showAge();
}
