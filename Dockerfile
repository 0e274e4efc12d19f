# docker build -t ensy . && docker run --rm -p 127.0.0.1:8501:8501 -v ensy:/data ensy
FROM python:3.14-slim

RUN useradd --create-home ensy && install -d -o ensy /app /data
USER ensy
WORKDIR /app
COPY --chown=ensy . .
RUN python -m venv .venv \
    && .venv/bin/pip install --no-cache-dir -r requirements.txt \
    && rm -rf frontend/node_modules ~/.npm

ENV PATH=/app/.venv/bin:$PATH \
    ENSY_CACHE_DIR=/data/cache \
    ENSY_STORE_DIR=/data/store \
    HF_HOME=/data/hub \
    NUMBA_CACHE_DIR=/data/numba \
    STREAMLIT_SERVER_HEADLESS=true
VOLUME /data
EXPOSE 8501
HEALTHCHECK CMD ["python", "-c", "import httpx; httpx.get('http://127.0.0.1:8501/_stcore/health').raise_for_status()"]

# All of the container's addresses; `docker run -p` decides who can reach them.
CMD ["ensy", "--host", "0.0.0.0", "--port", "8501"]
