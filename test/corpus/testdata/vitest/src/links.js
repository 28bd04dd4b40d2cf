export const secure = true;

export function slug(title) {
  return title.toLowerCase().split(/\s+/).join("-");
}

export function address(host, path) {
  return `https://${host}/${path}`;
}

export function anchor(title) {
  return `<a href="#${slug(title)}">${title}</a>`;
}
