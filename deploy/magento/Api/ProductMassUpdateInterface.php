<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

/**
 * Changes many products in one request. Follow the requests of a batch with one to ProductReindexInterface.
 *
 * @api
 */
interface ProductMassUpdateInterface
{
    /**
     * The attributes that setValues takes. The others need a save of the product.
     *
     * @return string[]
     */
    public function getAttributeCodes(): array;

    /**
     * Write up to 1,000 values in the request's scope. A product with a value that is refused gets none.
     *
     * @param \Storehand\Companion\Api\Data\Products\NewValue[] $values
     * @return \Storehand\Companion\Api\Data\Products\Refusal[]
     */
    public function setValues(array $values): array;

    /**
     * Put up to 1,000 products in a category or take them out, in one save of the category.
     *
     * @param int $categoryId
     * @param \Storehand\Companion\Api\Data\Products\Membership[] $members
     * @return \Storehand\Companion\Api\Data\Products\Refusal[]
     */
    public function setMembers(int $categoryId, array $members): array;
}
