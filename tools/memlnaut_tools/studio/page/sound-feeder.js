// A worker: passes packets of sound from the socket to the worklet.

const RETRY_MS = 500;

onmessage = async function listen({ data }) {
  const again = () => setTimeout(listen, RETRY_MS, { data });
  if (
    !(await fetch("icon.svg").then(
      (response) => response.ok,
      () => false,
    ))
  )
    return again();
  const socket = new WebSocket(data.address);
  socket.binaryType = "arraybuffer";
  socket.onmessage = (packet) => data.port.postMessage(packet.data, [packet.data]);
  socket.onclose = again;
};
