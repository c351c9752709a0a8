// A PDF's pages as pictures. None of its scripts, links or forms is live.
import { FileWarning } from "lucide-react";
import {
  GlobalWorkerOptions,
  getDocument,
  type PDFDocumentProxy,
  type PDFPageProxy,
  type RenderTask,
} from "pdfjs-dist/legacy/build/pdf.mjs";
import worker from "pdfjs-dist/legacy/build/pdf.worker.min.mjs?url";
import { useEffect, useRef, useState } from "react";
import { EmptyState } from "../../../base/components/EmptyState";
import { Spinner } from "../../../base/components/Spinner";
import { text } from "./messages";
import styles from "./viewer.module.css";

GlobalWorkerOptions.workerSrc = worker;

const MAX_PIXELS_A_SIDE = 2400;

export function PdfView({ label, base64 }: { label: string; base64: string }) {
  const [pdf, setPdf] = useState<PDFDocumentProxy | string>();
  useEffect(() => {
    const data = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
    const loading = getDocument({ data, isEvalSupported: false, useWasm: false });
    loading.promise.then(setPdf, (why: Error) => loading.destroyed || setPdf(why.message));
    return () => {
      setPdf(undefined);
      void loading.destroy();
    };
  }, [base64]);
  if (pdf === undefined) return <Spinner />;
  if (typeof pdf === "string")
    return <EmptyState icon={FileWarning} title={text.badPdf} hint={pdf} />;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls only what it can focus
    <section className={styles.pdf} aria-label={text.previewOf(label)} tabIndex={0}>
      {Array.from({ length: pdf.numPages }, (_, nth) => nth + 1).map((number) => (
        <Page key={number} pdf={pdf} number={number} />
      ))}
    </section>
  );
}

/** `getTextContent` iterates over a stream, which WebKit cannot do. */
async function wordsOf(page: PDFPageProxy): Promise<string> {
  const words: string[] = [];
  const write = ({ items }: Awaited<ReturnType<PDFPageProxy["getTextContent"]>>) => {
    for (const item of items) if ("str" in item) words.push(item.str);
  };
  await page.streamTextContent().pipeTo(new WritableStream({ write }));
  return words.join(" ");
}

/** It has pixels only while it is near the view. */
function Page({ pdf, number }: { pdf: PDFDocumentProxy; number: number }) {
  const ref = useRef<HTMLCanvasElement>(null);
  const [shape, setShape] = useState(Math.SQRT1_2);
  const [isNear, setNear] = useState(false);
  const [words, setWords] = useState("");
  useEffect(() => {
    const observer = new IntersectionObserver(
      (all) => setNear(all.at(-1)?.isIntersecting ?? false),
      {
        root: ref.current?.parentElement,
        rootMargin: "100% 0px",
      },
    );
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    const canvas = ref.current;
    if (!canvas || !isNear) return undefined;
    let [drawing, isWanted]: [RenderTask | undefined, boolean] = [undefined, true];
    async function draw(canvas: HTMLCanvasElement) {
      const page = await pdf.getPage(number);
      if (!isWanted) return;
      const { width, height } = page.getViewport({ scale: 1 });
      const scale = Math.min(
        (canvas.clientWidth * devicePixelRatio) / width,
        MAX_PIXELS_A_SIDE / Math.max(width, height),
      );
      setShape(width / height);
      [canvas.width, canvas.height] = [width * scale, height * scale];
      drawing = page.render({ canvas, viewport: page.getViewport({ scale }) });
      await drawing.promise;
      setWords(await wordsOf(page));
    }
    // It is cancelled when it scrolls away, and a page that cannot be drawn stays blank.
    draw(canvas).catch(() => {});
    return () => {
      isWanted = false;
      drawing?.cancel();
      [canvas.width, canvas.height] = [0, 0];
    };
  }, [pdf, number, isNear]);
  return (
    <canvas
      ref={ref}
      width={0}
      height={0}
      style={{ aspectRatio: shape }}
      aria-label={text.page(number, pdf.numPages)}
    >
      {words}
    </canvas>
  );
}
