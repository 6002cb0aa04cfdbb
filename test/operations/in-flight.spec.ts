import fc from 'fast-check';
import { InFlight, type Flight } from '../../src/modules/operations/requests/in-flight.js';

it('keeps requests in order of arrival, whichever leave and however often', () => {
  const property = fc.property(fc.array(fc.option(fc.nat(), { freq: 2 })), (steps) => {
    const inFlight = new InFlight();
    const all: Flight[] = [];
    const expected = new Set<number>();
    for (const step of steps) {
      if (step === null || all.length === 0) {
        expected.add(all.push(inFlight.add({} as never)) - 1);
      } else {
        inFlight.remove(all[step % all.length]);
        expected.delete(step % all.length);
      }
    }
    const found: number[] = [];
    for (let flight = inFlight.oldest; flight; flight = flight.newer)
      found.push(all.indexOf(flight));
    expect(found).toEqual([...expected]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
