<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Products;

use Magento\Catalog\Api\Data\ProductInterface;
use Magento\Catalog\Api\ProductRepositoryInterface;
use Magento\Catalog\Model\Product;
use Magento\Catalog\Model\ResourceModel\Product as ProductResource;
use Magento\Catalog\Model\ResourceModel\Product\Gallery;
use Magento\Framework\Exception\InputException;
use Magento\Store\Model\StoreManagerInterface;
use Storehand\Companion\Api\ProductOverridesInterface;

class ProductOverrides implements ProductOverridesInterface
{
    // The save has made the URL rewrites from these, so they stay as it left them.
    private const OF_THE_URL = ['url_key', 'url_path'];

    public function __construct(
        private readonly ProductRepositoryInterface $repository,
        private readonly ProductResource $products,
        private readonly ProductTable $table,
        private readonly StoredValues $stored,
        private readonly StoreManagerInterface $stores,
    ) {
    }

    public function getList(string $sku): array
    {
        $row = $this->table->get($sku);
        return $this->stored->overrides(Product::ENTITY, (int) $row['attribute_set_id'], (int) $row['link']);
    }

    public function save(ProductInterface $product, array $overriding = [], array $inheriting = []): bool
    {
        $view = $this->stores->getStore();
        if (!$view->getId()) {
            throw new InputException(__('Name a store view in the path.'));
        }
        $row = $this->table->get((string) $product->getSku());
        $link = (int) $row['link'];
        $overridden = fn () => $this->stored->overridden(Product::ENTITY, (int) $row['attribute_set_id'], $link);
        $before = $overridden();
        $ownImages = $this->ownImages($link, (int) $view->getId());

        // The repository leaves a custom attribute inherited if it equals the default, unless it is plain data too.
        foreach ($overriding as $code) {
            if ($attribute = $product->getCustomAttribute($code)) {
                $product->setData($code, $attribute->getValue());
            }
        }
        // Magento reads this from the request only on its own route. It makes the old address redirect.
        $product->setData('save_rewrites_history', in_array('url_key', [...$overriding, ...$inheriting], true));
        $this->repository->save($product);

        $after = $overridden();
        foreach ($view->getWebsite()->getStoreIds() as $storeId) {
            $kept = [...$before[$storeId] ?? [], ...$overriding];
            foreach (array_diff($after[$storeId] ?? [], self::OF_THE_URL) as $code) {
                $attribute = $this->products->getAttribute($code);
                $isReached = $storeId == $view->getId() || $attribute->isScopeWebsite();
                if ($isReached && (!in_array($code, $kept, true) || in_array($code, $inheriting, true))) {
                    $this->stored->write($attribute, [$link => null], [(int) $storeId]);
                }
            }
        }
        if ($copies = array_diff($this->ownImages($link, (int) $view->getId()), $ownImages)) {
            $this->products->getConnection()->delete($this->products->getTable(Gallery::GALLERY_VALUE_TABLE), [
                "{$this->products->getLinkField()} = ?" => $link,
                'store_id = ?' => $view->getId(),
                'value_id IN (?)' => $copies,
            ]);
        }
        return true;
    }

    /**
     * @return string[] The ids of the images for which the view has a label and a position of its own.
     */
    private function ownImages(int $link, int $storeId): array
    {
        $connection = $this->products->getConnection();
        return $connection->fetchCol(
            $connection->select()
                ->from($this->products->getTable(Gallery::GALLERY_VALUE_TABLE), 'value_id')
                ->where("{$this->products->getLinkField()} = ?", $link)
                ->where('store_id = ?', $storeId)
        );
    }
}
