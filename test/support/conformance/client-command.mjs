// The conformance suite starts this for each client scenario. It hands the scenario to the test, which has the product.
const [driver, url] = process.argv.slice(2);
const { MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT: context = "{}" } = process.env;
const answer = await fetch(driver, {
  method: "POST",
  body: JSON.stringify({ scenario, url, context: JSON.parse(context) }),
});
console.log(await answer.text());
process.exitCode = answer.ok ? 0 : 1;
