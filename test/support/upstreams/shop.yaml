openapi: 3.0.3
info: { title: Shop, version: "1" }
servers:
  - url: http://127.0.0.1:{port}/{version}
    variables:
      port: { default: "0000" }
      version: { default: v2 }
paths:
  /orders:
    get:
      operationId: listOrders
      summary: List orders
      parameters:
        - { name: page, in: query, schema: { type: integer } }
        - { name: tags, in: query, style: pipeDelimited, schema: { type: array, items: { type: string } } }
        - { name: filter, in: query, style: deepObject, schema: { type: object } }
    post:
      operationId: importOrders
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: array, items: { $ref: "#/components/schemas/Order" } }
  /orders/{id}:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    get:
      operationId: getOrder
      parameters:
        - { name: X-Note, in: header, schema: { type: string } }
        - { name: X-Shop-Key, in: header, required: true, schema: { type: string } }
        - { name: Authorization, in: header, schema: { type: string } }
      responses:
        200:
          description: The order
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Order" }
    put:
      operationId: replaceOrder
      parameters:
        - { name: id, in: query, schema: { type: string } }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Order" }
    delete: {}
  /events:
    get:
      operationId: list
      parameters:
        - { name: cursor, in: query, schema: { type: string } }
  /stock:
    get:
      operationId: list
      parameters:
        - { name: offset, in: query, schema: { type: integer } }
  /notes:
    post:
      operationId: addNote
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: &note
              type: object
              properties:
                text: { type: string }
                scan: { type: string, format: binary }
  /scans:
    post:
      operationId: addScan
      requestBody:
        content:
          multipart/form-data:
            schema: *note
  /broken:
    get:
      operationId: broken
      parameters:
        - $ref: "#/components/parameters/Missing"
components:
  securitySchemes:
    key: { type: apiKey, in: header, name: X-Shop-Key }
  schemas:
    Record:
      type: object
      required: [created]
      properties:
        id: { type: integer, format: int64 }
        created: { type: string, readOnly: true }
    Order:
      allOf:
        - $ref: "#/components/schemas/Record"
        - required: [item]
          properties:
            item: { type: string, description: "What is bought, such as a café crème" }
            note: { type: string, nullable: true }
            parts: { type: array, items: { $ref: "#/components/schemas/Order" } }
