"""`recipe-measures serve`: runs the application until it is interrupted."""

import logging
import os
import socket
import time

from pipeline.cluster import connection
from pipeline.cluster.pool import plan_pool
from pipeline.errors import JobError, UsageError
from pipeline.model.locate import find_named
from pipeline.runtime.resolve import find_model
from pipeline.settings import Settings
from pipeline.web.guard import TOKEN_VARIABLE, Access, is_loopback

APPLICATION = "recipe-measures"
# Ray's handling of a request costs as much as the recipe does. These spare it two threads, on a Ray that we start.
# RAY_SERVE_PROXY_USE_GRPC would save more, but with it the work of a caller who hangs up goes on.
_LEAN_REQUESTS = {"RAY_SERVE_RUN_USER_CODE_IN_SEPARATE_THREAD": "0", "RAY_SERVE_RUN_ROUTER_IN_SEPARATE_LOOP": "0"}


def serve(settings: Settings, host: str, port: int, text_model: str | None, no_auth: bool) -> None:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not (token or no_auth or is_loopback(host)):
        raise UsageError(f"{host} is not loopback: put a bearer token in {TOKEN_VARIABLE}, or pass --no-auth.")
    if not 0 < port < 65536:
        raise UsageError("--port must lie between 1 and 65535.")
    find_model(settings)
    if text_model:
        find_named(text_model)
    os.environ.update(_LEAN_REQUESTS | dict(os.environ))
    with connection.connect(settings.address) as nodes:
        import ray
        from ray import serve as ray_serve

        from pipeline.web.app import application

        logging.getLogger("ray.serve").setLevel(logging.WARNING)
        app = application(settings, text_model, Access.of(token, no_auth), nodes)
        if nodes.private:
            _require_free(host, port)
        print(f"Starting {plan_pool(settings.engine_options, settings.workers, nodes)}.", flush=True)
        ray_serve.start(http_options={"host": host, "port": port}, logging_config={"log_level": "WARNING"})
        try:
            try:
                ray_serve.run(app, name=APPLICATION)
            except RuntimeError as error:
                raise JobError(f"The endpoint did not start: {str(error).strip().splitlines()[-1]}") from error
            print(f"Ready at http://{f'[{host}]' if ':' in host else host}:{port}/", flush=True)
            if not nodes.private:
                print("Where Serve already ran on this cluster, it has kept its own host and port.", flush=True)
            while True:
                time.sleep(3600)
        except KeyboardInterrupt:
            print("Stopping.", flush=True)
        finally:
            if nodes.private:
                with connection.silenced():  # Ray reports the end of Serve's controller as a failure
                    ray_serve.shutdown()
                    ray.shutdown()
            else:
                ray_serve.delete(APPLICATION)


def _require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise JobError(
            f"Cannot listen on {host}:{port}: {os.strerror(error.errno or 0)}; choose another --port."
        ) from None
