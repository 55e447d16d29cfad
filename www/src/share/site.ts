/** Where the lab is published, which every snippet points at. */

/** An address as typed or pasted, as a folder; empty if it is not a web address. */
export function siteAddress(typed: string): string {
  const text = typed.trim();
  const hasScheme = /^[a-z]+:\/\//i.test(text);
  const whole = hasScheme ? text : `https://${text}`;
  if (!URL.canParse(whole)) return "";
  const { protocol, origin, pathname, hostname, host, username } = new URL(whole);
  // Chromium's parser accepts spaces in a host name, and percent-encodes them.
  if (!/^(([\w-]+\.)*[\w-]+\.?|\[.+\])$/.test(hostname)) return "";
  // Without a scheme, a single word or an email address is not taken for a host.
  if (!hasScheme && (username || !/[.:]|^localhost$/.test(host))) return "";
  const folder = pathname.replace(/[^/]*\.(html|js)$/, "").replace(/\/?$/, "/");
  return /^https?:$/.test(protocol) ? origin + folder : "";
}

/** The offline file has no embed.js beside it, and its own address would give away a local path. */
export function ownSite(): string {
  return siteAddress(
    import.meta.env.MODE === "offline" ? (import.meta.env.RETRY_STORM_SITE_URL ?? "") : location.href,
  );
}

export function isLocal(site: string): boolean {
  return /^https?:\/\/(localhost|127\.[\d.]+|\[::1\])[:/]/.test(site);
}
