<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Storehand\Companion\Api\Data\Prices\ContextualPrice;

/**
 * Prices as a cart works them out.
 *
 * @api
 */
interface ContextualPriceInterface
{
    /**
     * What a customer group pays for a product at a quantity, in the request's store view.
     *
     * @param string $sku
     * @param int $customerGroupId
     * @param float $qty
     * @return \Storehand\Companion\Api\Data\Prices\ContextualPrice
     */
    public function get(string $sku, int $customerGroupId = 0, float $qty = 1): ContextualPrice;
}
