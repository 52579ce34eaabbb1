const page = JSON.parse(document.getElementById("data").textContent);
document.getElementById("main").textContent = [page.answer, ...page.parts.map((part) => part.answer)]
  .flatMap((answer) => (answer ? [answer.headline, ...answer.findings.map((f) => f.title)] : []))
  .join("\n");
