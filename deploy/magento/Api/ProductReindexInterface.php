<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

/**
 * Brings what shoppers see of some products up to date, without waiting for cron.
 *
 * @api
 */
interface ProductReindexInterface
{
    /**
     * Reindex up to 500 products and purge their cached pages. Unknown SKUs are passed over.
     *
     * @param string[] $skus
     * @param string[] $changed Any of prices, stock, categories and attributes.
     * @return string[] The indexers that ran.
     */
    public function reindex(array $skus, array $changed): array;
}
