// Turns weights into the colours that the figure is drawn with.
import { Color, SRGBColorSpace } from "three";
import type { WeightRows } from "../protocol";
import type { Figure } from "../scene/figure";

const GOLDEN_TURN = 0.381966;
const PICKED_PIECE = [61, 219, 192];
const OTHER_PIECE = [120, 126, 140];

const colours: number[][] = [];

/** Bones that follow each other get hues far apart. */
export function boneColour(index: number): number[] {
    if (!colours[index]) {
        const colour = new Color().setHSL((index * GOLDEN_TURN) % 1, 0.72, [0.62, 0.5, 0.7][index % 3], SRGBColorSpace);
        const { r, g, b } = colour.convertLinearToSRGB();
        colours[index] = [r, g, b].map((channel) => Math.round(255 * channel));
    }
    return colours[index];
}

/** Writes the blend of the bones' colours, and one bone's weight, for the listed vertices or all. */
export function tintByWeights(figure: Figure, weights: WeightRows, bone: number, vertices?: Uint32Array): void {
    const { influences, bones, shares } = weights;
    const { tints } = figure;
    for (let at = 0; at < (vertices?.length ?? figure.vertexCount); at++) {
        const vertex = vertices ? vertices[at] : at;
        let [red, green, blue, weight] = [0, 0, 0, 0];
        for (let slot = vertex * influences; slot < (vertex + 1) * influences; slot++) {
            const colour = boneColour(bones[slot]);
            red += shares[slot] * colour[0];
            green += shares[slot] * colour[1];
            blue += shares[slot] * colour[2];
            if (bones[slot] === bone) weight += shares[slot];
        }
        tints[4 * vertex] = red;
        tints[4 * vertex + 1] = green;
        tints[4 * vertex + 2] = blue;
        tints[4 * vertex + 3] = Math.round(255 * Math.min(1, weight));
    }
    figure.tintsChanged();
}

export function tintByPiece(figure: Figure, picked: number | undefined): void {
    for (const [vertex, piece] of figure.rest.pieces.entries())
        figure.tints.set(piece === picked ? PICKED_PIECE : OTHER_PIECE, 4 * vertex);
    figure.tintsChanged();
}
