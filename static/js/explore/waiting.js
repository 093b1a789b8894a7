// Once the job on this page is done, its result is what the page shows.
document.addEventListener("job-ended", ({ detail }) => detail.state === "done" && location.reload());
