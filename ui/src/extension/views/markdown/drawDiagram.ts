// Loaded only when a diagram is to be drawn.
import mermaid from "mermaid";

/** Draws a diagram as an image, which can run no script, follow no link and load nothing. */
export async function drawDiagram(source: string) {
  const page = getComputedStyle(document.documentElement);
  const token = (name: string) => page.getPropertyValue(`--${name}`).trim();
  const { svg, width, height } = await mermaid.render("diagram", source, {
    config: {
      securityLevel: "strict",
      theme: "base",
      themeVariables: {
        darkMode: page.colorScheme === "dark",
        fontSize: token("text"),
        background: token("surface"),
        primaryColor: token("sunken"),
        primaryBorderColor: token("accent"),
        primaryTextColor: token("ink"),
        nodeTextColor: token("ink"),
        textColor: token("ink"),
        lineColor: token("ink-faint"),
        secondaryColor: token("raised"),
        tertiaryColor: token("chrome"),
        edgeLabelBackground: token("surface"),
        noteBkgColor: token("amber-wash"),
        noteTextColor: token("ink"),
      },
    },
  });
  return { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, width, height };
}
