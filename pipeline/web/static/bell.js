// The sound of a timer. It is booked ahead on the audio clock, which a browser does not slow in a background tab.

let audio = null;

// Three strokes and a pause.
function strokes() {
  const buffer = audio.createBuffer(1, 2 * audio.sampleRate, audio.sampleRate);
  const samples = buffer.getChannelData(0);
  for (let index = 0; index < samples.length; index++) {
    const at = index / audio.sampleRate;
    const since = at - 0.22 * Math.min(Math.floor(at / 0.22), 2);
    const tone = Math.sin(2 * Math.PI * 1568 * since) + 0.4 * Math.sin(2 * Math.PI * 2349 * since);
    samples[index] = 0.5 * tone * Math.exp(-9 * since);
  }
  return buffer;
}

// Rings from `seconds` on, until the function that it returns is called.
function bookBell(seconds) {
  audio ??= new AudioContext();
  audio.resume();
  const source = new AudioBufferSourceNode(audio, { buffer: strokes(), loop: true });
  source.connect(audio.destination);
  source.start(audio.currentTime + Math.max(seconds, 0));
  return () => source.stop();
}

// After a reload a browser allows no sound until the page is touched.
const isMuted = () => audio?.state !== "running" && !navigator.userActivation?.hasBeenActive;
