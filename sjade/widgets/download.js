// Saves what the kernel sends as a file on the reader's own computer.

function render({ model }) {
  let isMine = false;
  const mark = (event) => (isMine = Boolean(event.target.closest?.(`.${model.get("button")}`)) || isMine);

  // Every open view of the panel hears the message, but only the one that was clicked saves.
  function save({ name }, [contents]) {
    if (!isMine) return;
    isMine = false;
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([contents]));
    link.download = name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }

  document.addEventListener("click", mark, true);
  model.on("msg:custom", save);
  return () => {
    document.removeEventListener("click", mark, true);
    model.off("msg:custom", save);
  };
}

export default { render };
