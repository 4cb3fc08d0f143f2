FROM node:24-slim AS base
WORKDIR /app
COPY package.json package-lock.json .npmrc ./

# Every library that runs in the product. Most are also bundled into dist, but an image scanner finds them only here.
FROM base AS dependencies
RUN npm ci --omit=dev --ignore-scripts --no-audit --no-fund

FROM base AS build
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY scripts scripts
COPY packages packages
COPY apps apps
COPY migrations migrations
# The sources keep the modes of the checkout, which a strict umask leaves unreadable to the user below.
RUN npm run build && chmod -R a+rX package.json dist migrations

FROM node:24-slim
WORKDIR /app
COPY --from=dependencies /app/node_modules node_modules
COPY --from=build /app/package.json ./
COPY --from=build /app/migrations migrations
COPY --from=build /app/dist dist
RUN ln -s /app/dist/cli.js /usr/local/bin/countersign
ENV NODE_ENV=production HOST=0.0.0.0 PORT=8080
USER node
EXPOSE 8080
CMD ["countersign", "serve"]
